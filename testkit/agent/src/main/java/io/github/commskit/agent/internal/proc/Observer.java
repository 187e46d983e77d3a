package io.github.commskit.agent.internal.proc;

import io.github.commskit.wire.agent.Command;
import io.github.commskit.wire.agent.Observation;
import io.github.commskit.wire.agent.Observation.Descriptor;
import io.github.commskit.wire.agent.Observation.ProcessState;
import io.github.commskit.wire.agent.Observation.SocketState;
import io.github.commskit.wire.agent.Observation.Task;
import java.io.File;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;

/** Reads what processes hold. */
public final class Observer {
  private static final String SOCKET_PREFIX = "socket:[";

  private Observer() {}

  /** Throws if a living process does not let the agent look, so that no count is silently 0. */
  public static Observation observe(List<Integer> pids, boolean withSockets, boolean withThreads)
      throws IOException {
    List<ProcessState> processes = new ArrayList<>();
    for (int pid : pids) {
      String directory = "/proc/" + pid;
      Optional<Stat> stat = Stat.read(directory);
      if (stat.isPresent()) {
        processes.add(
            new ProcessState(
                stat.get().toTask(""),
                descriptors(directory, withSockets),
                withThreads ? threads(directory) : List.of()));
      }
    }
    return new Observation(processes);
  }

  public static Command.Pulse pulse(List<Integer> pids) throws IOException {
    boolean busy = false;
    int descriptors = 0;
    for (int pid : pids) {
      String directory = "/proc/" + pid;
      busy = busy || isBusy(directory);
      descriptors = 31 * descriptors + List.copyOf(targets(directory).values()).hashCode();
    }
    return new Command.Pulse(busy, descriptors);
  }

  private static boolean isBusy(String directory) {
    for (int id : ProcFiles.numbersIn(directory + "/task")) {
      Optional<Stat> stat = Stat.read(directory + "/task/" + id);
      if (stat.isPresent() && (stat.get().state() == 'R' || stat.get().state() == 'D')) {
        return true;
      }
    }
    return false;
  }

  public static int countDescriptors(List<Integer> pids) {
    int count = 0;
    for (int pid : pids) {
      count += ProcFiles.numbersIn("/proc/" + pid + "/fd").size();
    }
    return count;
  }

  private static List<Descriptor> descriptors(String directory, boolean withSockets)
      throws IOException {
    Map<Integer, String> targets = targets(directory);
    Set<String> inodes = new HashSet<>();
    for (String target : targets.values()) {
      if (target.startsWith(SOCKET_PREFIX)) {
        inodes.add(inode(target));
      }
    }
    Map<String, SocketState> sockets = new HashMap<>();
    for (String file : SocketTable.FILES) {
      if (withSockets && sockets.size() < inodes.size()) {
        sockets.putAll(
            SocketTable.parse(file, ProcFiles.readIfThere(directory + "/net/" + file), inodes));
      }
    }
    List<Descriptor> descriptors = new ArrayList<>();
    targets.forEach(
        (number, target) ->
            descriptors.add(
                new Descriptor(
                    number,
                    target,
                    target.startsWith(SOCKET_PREFIX) ? sockets.get(inode(target)) : null)));
    return descriptors;
  }

  private static Map<Integer, String> targets(String directory) throws IOException {
    File table = new File(directory, "fd");
    if (!table.canRead() && holdsMemory(directory)) {
      throw new AccessDeniedException(
          table.toString(), null, "the process does not let others look");
    }
    Map<Integer, String> targets = new TreeMap<>();
    for (int number : ProcFiles.numbersIn(table.toString())) {
      try {
        targets.put(
            number,
            Files.readSymbolicLink(Path.of(directory, "fd", String.valueOf(number))).toString());
      } catch (IOException e) {
        if (e instanceof AccessDeniedException && holdsMemory(directory)) {
          throw e;
        }
      }
    }
    return targets;
  }

  /** False for a process that is exiting, whose entries belong to root from then on. */
  private static boolean holdsMemory(String directory) {
    String sizes = ProcFiles.readIfThere(directory + "/statm");
    return !sizes.isEmpty() && !sizes.startsWith("0 ");
  }

  private static String inode(String socketTarget) {
    return socketTarget.substring(SOCKET_PREFIX.length(), socketTarget.length() - 1);
  }

  private static List<Task> threads(String directory) {
    List<Task> threads = new ArrayList<>();
    for (int id : ProcFiles.numbersIn(directory + "/task")) {
      String task = directory + "/task/" + id;
      Stat.read(task)
          .ifPresent(
              stat -> {
                String waitsIn = ProcFiles.readIfThere(task + "/wchan");
                threads.add(stat.toTask(waitsIn.equals("0") ? "" : waitsIn));
              });
    }
    return threads;
  }
}
