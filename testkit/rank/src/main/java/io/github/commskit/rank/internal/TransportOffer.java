package io.github.commskit.rank.internal;

import io.github.commskit.rank.Transport;
import io.github.commskit.rank.internal.net.EventLoop;
import java.io.IOException;
import java.util.Map;

/**
 * One transport of the reference stack. Every {@code hello} asks all offers, so only {@link #open}
 * may load a native library.
 */
public interface TransportOffer {
  String name();

  boolean needsRdma();

  /** Whether it opens with NCCL's hello, and so has {@code wire} and {@code cookie}. */
  boolean speaksHello();

  /** Whether both ends must agree on their rail counts. */
  default boolean hasRails() {
    return false;
  }

  /** Whether this machine has the transport's library. */
  boolean isAvailable(Map<String, String> environment);

  Transport open(EventLoop loop, Map<String, String> environment) throws IOException;
}
