package io.github.commskit.rank;

import java.io.Closeable;
import java.util.List;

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

  /**
   * Sends messages in order, with several in flight.
   *
   * @param tags one for each message, or empty
   */
  default void writeBatch(List<byte[]> messages, List<Integer> tags, Deadline deadline)
      throws Exception {
    throw new UnsupportedOperationException("this stack does not implement writeBatch");
  }

  /**
   * Receives one message for each size, with several requests in flight.
   *
   * @param tags one for each message, or empty. With tags, 2, 4 or 8 receives form one request, and
   *     within it each gets the message with its tag
   * @param flush whether to flush each receive once it is done
   */
  default List<byte[]> readBatch(
      List<Integer> maxBytes, List<Integer> tags, boolean flush, Deadline deadline)
      throws Exception {
    throw new UnsupportedOperationException("this stack does not implement readBatch");
  }
}
