package io.github.commskit.stacks.internal.net;

import io.github.commskit.rank.Capability;
import io.github.commskit.rank.Transport;
import java.io.IOException;
import java.util.List;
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

  /** What it promises beyond what all of the reference stack's transports do. */
  List<Capability> capabilities();

  /** Whether this machine has the transport's library. */
  boolean isAvailable(Map<String, String> environment);

  Transport open(EventLoop loop, Map<String, String> environment) throws IOException;
}
