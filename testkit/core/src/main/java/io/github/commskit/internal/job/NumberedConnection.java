package io.github.commskit.internal.job;

import io.github.commskit.Call;
import io.github.commskit.Connection;
import io.github.commskit.wire.protocol.Fields;
import org.jspecify.annotations.Nullable;
import io.github.commskit.Rank;
import io.github.commskit.wire.protocol.Request;
/** A connection under its number. Every step of its opening is the very same line. */
final class NumberedConnection implements Connection {
  private final SeatedRank rank;
  private final int number;
  private final String verb;
  private final Fields peer;
  private @Nullable Request opening;
  private @Nullable SentCall latest;

  NumberedConnection(SeatedRank rank, String verb, Fields peer) {
    this.rank = rank;
    this.number = rank.seat().takeNumber();
    this.verb = verb;
    this.peer = peer;
  }

  @Override
  public Rank rank() {
    return rank;
  }

  @Override
  public Call beginOpen() {
    return open(true);
  }

  @Override
  public Call step() {
    return open(false);
  }

  private Call open(boolean polling) {
    if (opening == null) {
      opening = rank.request(verb, Fields.NONE.with("as", number).with(peer));
    }
    return remember(rank.send(opening, polling));
  }

  @Override
  public void pause() {
    if (latest != null) {
      latest.exchange().stopPolling();
    }
  }

  @Override
  public Call beginWrite(byte[] data) {
    return remember(rank.begin("write", Fields.NONE.with("to", number).with("data", data)));
  }

  @Override
  public Call beginRead(int mostBytes) {
    return remember(rank.begin("read", Fields.NONE.with("from", number).with("bytes", mostBytes)));
  }

  private Call remember(SentCall call) {
    latest = call;
    return call;
  }

  @Override
  public void close() {
    rank.beginClose(number).await();
  }

  @Override
  public void discard() {
    if (latest == null) {
      rank.seat().returnNumber(number);
      return;
    }
    latest.exchange().stopPolling();
    latest.succeeds();
    rank.beginClose(number).succeeds();
  }
}
