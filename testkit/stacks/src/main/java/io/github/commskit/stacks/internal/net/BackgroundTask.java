package io.github.commskit.stacks.internal.net;

import java.io.IOException;

/** Something that works in the background for an owner, who closes it. */
public interface BackgroundTask {
  /** Throws if this part cannot go on, so that its owner need not wait for the deadline. */
  void check() throws IOException;

  /** Releases everything. Valid in any state, and more than once. */
  void close();
}
