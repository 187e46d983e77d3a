package io.github.commskit.rank;

import java.io.Closeable;

/**
 * One connection, from its first step on. It owns all that it has built so far: {@code close} is
 * called once, in any state, and at once after a step that throws.
 */
public interface Connection extends Closeable {
  /**
   * Advances the set-up. The default suits a stack that blocks in connect and accept.
   *
   * @return true when the connection is ready; false makes the answer {@code pending}
   */
  default boolean step(Deadline deadline) throws Exception {
    return true;
  }

  /** Sends one message from the side that connected. May wait for the peer's read. */
  void write(byte[] data, Deadline deadline) throws Exception;

  /** Receives one whole message on the side that accepted. A longer one is an error. */
  byte[] read(int maxBytes, Deadline deadline) throws Exception;
}
