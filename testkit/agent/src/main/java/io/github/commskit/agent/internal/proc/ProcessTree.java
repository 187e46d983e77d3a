package io.github.commskit.agent.internal.proc;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;

/** Finds the agent's descendants, and tells which spawned program each one stems from. */
public final class ProcessTree {
  /** Marks a program's processes, for those that leave both their parent and their session. */
  public static final String MARKER = "COMMS_PROCESS";

  /** Stands for the descendants whose program cannot be told, and for the agent's tools. */
  public static final int NO_PROGRAM = 0;

  private static final int NOT_A_DESCENDANT = -1;
  private static final long RECENT_NANOS = TimeUnit.MILLISECONDS.toNanos(5);

  private final int agent;

  /** Each program's number, by the pid that leads its session. */
  private final Map<Integer, Integer> sessions = new HashMap<>();

  /** A process never changes its program, so each is read once. */
  private final Map<Integer, Integer> known = new HashMap<>();

  private Map<Integer, List<Integer>> recent = Map.of();
  private long recentNanos = System.nanoTime();

  public ProcessTree(int agent) {
    this.agent = agent;
  }

  public synchronized void add(int program, int pid) {
    sessions.put(pid, program);
    known.values().removeIf(owner -> owner == NO_PROGRAM);
    known.put(pid, program);
    recent = Map.of();
  }

  public synchronized void remove(int program) {
    sessions.values().remove(program);
  }

  /** For a time in which nobody looks, after which a pid may be another process's. */
  public synchronized void forgetProcesses() {
    known.clear();
  }

  /** Like {@link #byProgram}, but it may be a few milliseconds old. */
  public synchronized Map<Integer, List<Integer>> recently() {
    if (recent.isEmpty() || System.nanoTime() - recentNanos > RECENT_NANOS) {
      recent = byProgram();
      recentNanos = System.nanoTime();
    }
    return recent;
  }

  /** The pids of each program that has any, in rising order. */
  public synchronized Map<Integer, List<Integer>> byProgram() {
    List<Integer> pids = ProcFiles.numbersIn("/proc");
    known.keySet().retainAll(new HashSet<>(pids));
    Map<Integer, List<Integer>> members = new HashMap<>();
    for (int pid : pids) {
      Optional<Integer> program = programOf(pid);
      if (program.isPresent() && program.get() != NOT_A_DESCENDANT) {
        members.computeIfAbsent(program.get(), key -> new ArrayList<>()).add(pid);
      }
    }
    return members;
  }

  /** Nothing for a process that has gone. */
  private Optional<Integer> programOf(int pid) {
    if (pid == 0 || pid == agent) {
      return Optional.of(NOT_A_DESCENDANT);
    }
    Optional<Integer> program = Optional.ofNullable(known.get(pid));
    // A parent that has just gone has left its child to the agent, which a second look shows.
    for (int look = 0; look < 2 && program.isEmpty(); look++) {
      program =
          Stat.read("/proc/" + pid)
              .filter(stat -> stat.state() != 'X')
              .flatMap(
                  stat ->
                      stat.parent() == agent
                          ? Optional.of(programOfChild(stat))
                          : programOf(stat.parent()));
      program.ifPresent(number -> known.put(pid, number));
    }
    return program;
  }

  private int programOfChild(Stat child) {
    Integer bySession = sessions.get(child.session());
    if (bySession != null) {
      return bySession;
    }
    List<String> environment = ProcFiles.environment(child.id());
    return sessions.values().stream()
        .filter(program -> environment.contains(MARKER + "=" + program))
        .findFirst()
        .orElse(NO_PROGRAM);
  }
}
