package io.github.commskit.internal.observe;

import io.github.commskit.wire.agent.Command;
import java.util.HashMap;
import java.util.Map;

/** What one rank has done since any rank's descriptors last changed. */
final class RankProgress {
  private static final int IDLE_LOOKS = 3;

  /** A thread that polls never sleeps. It has settled once it has run this long with no change. */
  private static final long POLLING_TICKS = 5;

  /** Likewise for a rank that touches new memory all the while, and so may still be at work. */
  private static final long WORKING_TICKS = 40;

  private static final double MOST_STOLEN = 0.95;

  private final Command.Activity atChange;
  private final int slowdown;

  /** Each thread's CPU ticks when it was first seen to run after the rank's last page fault. */
  private final Map<Integer, Long> firstSeen = new HashMap<>();

  private Command.Activity atPageFault;
  private int idleLooks;

  RankProgress(Command.Activity first, int slowdown) {
    this.atChange = first;
    this.atPageFault = first;
    this.slowdown = slowdown;
  }

  int descriptors() {
    return atChange.descriptors();
  }

  boolean wasBusy() {
    return idleLooks == 0;
  }

  /** A guest counts as its threads' time the share {@code stolen} in which it had no core. */
  boolean hasSettled(Command.Activity now, double stolen) {
    double stretch = slowdown / (1 - Math.min(stolen, MOST_STOLEN));
    idleLooks = now.busy() ? 0 : idleLooks + 1;
    if (now.pageFaults() != atPageFault.pageFaults()) {
      atPageFault = now;
      firstSeen.clear();
    }
    now.running().forEach(firstSeen::putIfAbsent);
    return !now.awaitsInput()
        && (idleLooks >= IDLE_LOOKS
            || onlyPolls(now, POLLING_TICKS * stretch)
            || now.cpuTicks() - atChange.cpuTicks() >= WORKING_TICKS * stretch);
  }

  /** A thread that polls may keep the core from one that has work. */
  private boolean onlyPolls(Command.Activity now, double enough) {
    return now.cpuTicks() - atPageFault.cpuTicks() >= enough
        && now.running().entrySet().stream()
            .allMatch(
                thread ->
                    thread.getValue() - firstSeen.getOrDefault(thread.getKey(), 0L) >= enough);
  }
}
