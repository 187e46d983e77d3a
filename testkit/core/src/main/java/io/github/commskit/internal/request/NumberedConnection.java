package io.github.commskit.internal.request;

import io.github.commskit.Call;
import io.github.commskit.Connection;
import io.github.commskit.Rank;
import io.github.commskit.wire.protocol.Fields;
import io.github.commskit.wire.protocol.Request;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** A connection under its number. Every step of its opening is the very same line. */
final class NumberedConnection implements Connection {
  private final RankRequests rank;
  private final int number;
  private final String verb;
  private final Fields peer;
  private @Nullable Request opening;
  private @Nullable SentCall latest;

  NumberedConnection(RankRequests rank, String verb, Fields peer) {
    this.rank = rank;
    this.number = rank.takeNumber();
    this.verb = verb;
    this.peer = peer;
  }

  @Override
  public Rank rank() {
    return rank;
  }

  @Override
  public Call beginOpen() {
    return beginOpen(rank.timeout());
  }

  @Override
  public Call beginOpen(Duration timeout) {
    return open(timeout, true);
  }

  @Override
  public Call step() {
    return open(rank.timeout(), false);
  }

  private Call open(Duration timeout, boolean polling) {
    if (opening == null) {
      opening = rank.within(timeout).request(verb, Fields.NONE.with("as", number).with(peer));
    }
    return remember(rank.within(timeout).send(opening, polling));
  }

  @Override
  public void pause() {
    if (latest != null) {
      latest.exchange().stopPolling();
    }
  }

  @Override
  public Call beginWrite(byte[] data) {
    return beginWrite(data, rank.timeout());
  }

  @Override
  public Call beginWrite(byte[] data, Duration timeout) {
    PayloadLimits.requireFits("a write", data.length);
    return remember(
        rank.within(timeout).begin("write", Fields.NONE.with("to", number).with("data", data)));
  }

  @Override
  public Call beginRead(int mostBytes) {
    return beginRead(mostBytes, rank.timeout());
  }

  @Override
  public Call beginRead(int mostBytes, Duration timeout) {
    return remember(
        rank.within(timeout)
            .begin("read", Fields.NONE.with("from", number).with("bytes", mostBytes)));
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
      rank.slot().numbers().giveBack(number);
      return;
    }
    latest.exchange().stopPolling();
    latest.succeeds();
    rank.beginClose(number).succeeds();
  }

  @Override
  public int number() {
    return number;
  }
}
