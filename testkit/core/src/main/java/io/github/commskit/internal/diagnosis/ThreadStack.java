package io.github.commskit.internal.diagnosis;

import io.github.commskit.wire.agent.ProcessDump.ThreadDump;

/** A rank's thread with its unwound stack. */
public record ThreadStack(int rank, int pid, int signal, ThreadDump thread, NativeStack stack) {
  /** From the program's call into libibverbs or librdmacm on. */
  public ThreadStack outsideRdmaCore() {
    return new ThreadStack(
        rank,
        pid,
        signal,
        thread,
        new NativeStack(stack.frames().stream().filter(frame -> !frame.isInRdmaCore()).toList()));
  }
}
