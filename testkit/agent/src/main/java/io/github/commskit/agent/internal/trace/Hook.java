package io.github.commskit.agent.internal.trace;

/** Takes part in a program's system calls. It is called on the tracer's thread, while one stops. */
interface Hook {
  void onCall(SystemCall call);

  /** The thread has stopped at the tracer's request, wherever it was. */
  default void onPause(Tracee thread) {}
}
