package io.github.commskit.agent.internal.trace;

import io.github.commskit.agent.internal.proc.ProcFiles;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.regex.Pattern;

/** Reads what a process has registered with epoll. */
final class Epoll {
  static final long EDGE_TRIGGERED = 1L << 31;

  private static final Pattern ENTRY = Pattern.compile("tfd: +(\\d+) events: +(\\p{XDigit}+)");

  private Epoll() {}

  /** Each descriptor's events. */
  static Map<Integer, Long> registered(int pid, int epoll) {
    Map<Integer, Long> events = new LinkedHashMap<>();
    ENTRY
        .matcher(ProcFiles.readIfThere("/proc/" + pid + "/fdinfo/" + epoll))
        .results()
        .forEach(
            entry ->
                events.put(Integer.valueOf(entry.group(1)), Long.parseLong(entry.group(2), 16)));
    return events;
  }

  static boolean isEdgeTriggered(int pid, int descriptor) {
    return ProcFiles.numbersIn("/proc/" + pid + "/fd").stream()
        .filter(
            number ->
                ProcFiles.linkIfThere("/proc/" + pid + "/fd/" + number)
                    .equals("anon_inode:[eventpoll]"))
        .anyMatch(
            epoll -> (registered(pid, epoll).getOrDefault(descriptor, 0L) & EDGE_TRIGGERED) != 0);
  }
}
