package io.github.commskit.agent.internal.proc;

import io.github.commskit.agent.internal.os.Libc;
import java.util.List;
import java.util.Set;

/** Lets threads that only poll give way to those that work. */
public final class Priorities {
  private static final int PRIO_PROCESS = 0;
  private static final int LOWEST = 19;
  private static final int CAP_SYS_NICE = 23;

  private Priorities() {}

  /** See {@link Command.LowerPriority}. */
  public static boolean lower(List<Integer> pids, Set<Integer> threads) {
    if (!ProcFiles.hasCapability(CAP_SYS_NICE)) {
      return false;
    }
    int usual = Libc.getpriority(PRIO_PROCESS, 0);
    for (int pid : pids) {
      for (int thread : ProcFiles.numbersIn("/proc/" + pid + "/task")) {
        if (threads.contains(thread)) {
          Libc.setpriority(PRIO_PROCESS, thread, LOWEST);
        } else if (Libc.getpriority(PRIO_PROCESS, thread) == LOWEST) {
          Libc.setpriority(PRIO_PROCESS, thread, usual);
        }
      }
    }
    return true;
  }
}
