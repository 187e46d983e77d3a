package io.github.commskit.agent.internal.proc;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/** Finds the agent's descendants, and tells which spawned program each one stems from. */
public final class Family {
  /** Marks a program's processes, for those that leave both their parent and their session. */
  public static final String MARKER = "COMMS_PROCESS";

  private final int agent;

  /** Known not to descend from the agent, which saves reading them again. */
  private final Set<Integer> strangers = new HashSet<>();

  public Family(int agent) {
    this.agent = agent;
  }

  public List<Integer> everyone() {
    return new ArrayList<>(descendants().keySet());
  }

  /**
   * The processes of the programs with these marks.
   *
   * @param marks every spawned program's mark, by the pid that leads its session
   */
  public List<Integer> of(List<Integer> wanted, Map<Integer, Integer> marks) {
    List<Integer> members = new ArrayList<>();
    descendants()
        .forEach(
            (pid, eldest) -> {
              Integer mark = marks.get(eldest.session());
              if (mark == null ? carriesOneOf(wanted, eldest.id()) : wanted.contains(mark)) {
                members.add(pid);
              }
            });
    return members;
  }

  private static boolean carriesOneOf(List<Integer> marks, int pid) {
    List<String> environment = ProcFiles.environment(pid);
    return marks.stream().anyMatch(mark -> environment.contains(MARKER + "=" + mark));
  }

  /** Maps each descendant to its ancestor among the agent's own children. */
  private synchronized Map<Integer, Stat> descendants() {
    List<Integer> pids = ProcFiles.numbersIn("/proc");
    strangers.retainAll(new HashSet<>(pids));
    Map<Integer, Stat> candidates = new HashMap<>();
    for (int pid : pids) {
      if (pid != agent && !strangers.contains(pid)) {
        Stat.read("/proc/" + pid).ifPresent(stat -> candidates.put(stat.id(), stat));
      }
    }
    Map<Integer, Stat> descendants = new TreeMap<>();
    for (Stat stat : candidates.values()) {
      Stat eldest = stat;
      while (candidates.containsKey(eldest.parent())) {
        eldest = candidates.get(eldest.parent());
      }
      if (eldest.parent() == agent) {
        descendants.put(stat.id(), eldest);
      } else if (eldest.state() != 'X'
          && (eldest.parent() == 0 || strangers.contains(eldest.parent()))) {
        strangers.add(stat.id());
      }
    }
    return descendants;
  }
}
