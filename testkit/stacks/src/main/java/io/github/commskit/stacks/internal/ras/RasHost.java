package io.github.commskit.stacks.internal.ras;

import java.net.InetSocketAddress;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** All that the protocol needs from the outside. */
interface RasHost {
  long nanoTime();

  Instant wallClock();

  /** Begins to connect, and sends the hello. Returns null if no socket can be had now. */
  @Nullable RasSocket dial(InetSocketAddress peer);

  void report(RasEvent event, InetSocketAddress peer);
}
