package io.github.commskit;

/** A connection to a rank's port, for a protocol that the scenario speaks. Nothing here waits. */
public interface Conversation extends AutoCloseable {
  /** Writes a short message. If the rank has hung up, {@link #hasEnded} tells. */
  void send(byte[] bytes);

  /** All that the rank has sent so far. */
  byte[] received();

  /** Whether the rank has closed or reset the connection. */
  boolean hasEnded();

  /** Hangs up. The end of the scenario does that too. */
  @Override
  void close();
}
