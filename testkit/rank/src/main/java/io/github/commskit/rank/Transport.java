package io.github.commskit.rank;

/** Point-to-point connections. The kit carries a listener's handle to the side that connects. */
public interface Transport {
  Listener listen(Deadline deadline) throws Exception;

  /** Begins to connect; {@link Connection#step} does the rest. */
  Connection connect(byte[] handle, Deadline deadline) throws Exception;

  /** Throws unless the stack's own validation takes this handle. */
  default void check(byte[] handle) throws Exception {
    throw new UnsupportedOperationException("this stack does not implement check");
  }

  /**
   * Answers {@code finalize}, when all listeners and connections are closed. The next request opens
   * the transport anew.
   */
  default void shutDown() throws Exception {
    throw new UnsupportedOperationException("this stack does not implement shutDown");
  }
}
