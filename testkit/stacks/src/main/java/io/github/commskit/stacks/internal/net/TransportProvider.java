package io.github.commskit.stacks.internal.net;

import io.github.commskit.rank.Transport;
import java.io.IOException;
import java.util.Map;

/**
 * One transport of the reference stack. Every {@code hello} asks all providers, so only {@link
 * #open} may load a native library.
 */
public interface TransportProvider {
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
