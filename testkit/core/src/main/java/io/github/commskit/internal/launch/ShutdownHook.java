package io.github.commskit.internal.launch;

/** Work that is done if the JVM is told to end before this is closed. */
final class ShutdownHook implements AutoCloseable {
  private final Thread thread;

  ShutdownHook(Runnable work) {
    this.thread = new Thread(work, "comms-shutdown");
    Runtime.getRuntime().addShutdownHook(thread);
  }

  @Override
  public void close() {
    try {
      Runtime.getRuntime().removeShutdownHook(thread);
    } catch (IllegalStateException alreadyShuttingDown) {
      // The work has begun, and the JVM waits for it.
    }
  }
}
