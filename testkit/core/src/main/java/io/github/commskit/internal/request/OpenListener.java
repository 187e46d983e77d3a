package io.github.commskit.internal.request;

import io.github.commskit.Connection;
import io.github.commskit.Listener;
import io.github.commskit.Rank;
import io.github.commskit.wire.protocol.Fields;

/** A listener that a rank has opened under a number. */
final class OpenListener implements Listener {
  private final RankRequests rank;
  private final int number;
  private final byte[] handle;

  OpenListener(RankRequests rank, int number, byte[] handle) {
    this.rank = rank;
    this.number = number;
    this.handle = handle;
  }

  @Override
  public Rank rank() {
    return rank;
  }

  @Override
  public byte[] handle() {
    return handle.clone();
  }

  @Override
  public Connection nextConnection() {
    return new NumberedConnection(rank, "accept", Fields.NONE.with("listener", number));
  }

  @Override
  public void close() {
    rank.beginClose(number).await();
  }

  @Override
  public void discard() {
    rank.beginClose(number).succeeds();
  }
}
