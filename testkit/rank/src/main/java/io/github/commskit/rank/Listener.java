package io.github.commskit.rank;

import java.io.Closeable;

/** The side of a transport that waits for a peer. */
public interface Listener extends Closeable {
  byte[] handle();

  /** Begins to accept; {@link Connection#step} does the rest. */
  Connection accept(Deadline deadline) throws Exception;
}
