package io.github.commskit.stacks.internal.net;

import io.github.commskit.rank.Connection;
import io.github.commskit.rank.Deadline;
import io.github.commskit.rank.Listener;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** A transport's listener that refuses a second accept while its first connection is open. */
public abstract class OnePeerListener implements Listener {
  private final HelloListener peers;
  private boolean hasConnection;

  protected OnePeerListener(HelloListener peers) {
    this.peers = peers;
  }

  /** The connection must {@link #release} this listener when it closes. */
  protected abstract Connection beginAccept();

  public final @Nullable FrameChannel poll() throws IOException {
    return peers.poll();
  }

  public final void release() {
    hasConnection = false;
  }

  @Override
  public final byte[] handle() {
    return peers.handle();
  }

  @Override
  public final Connection accept(Deadline deadline) throws IOException {
    if (hasConnection) {
      throw new IOException("this listener has a connection already");
    }
    hasConnection = true;
    return beginAccept();
  }

  @Override
  public final void close() throws IOException {
    peers.close();
  }
}
