package io.github.commskit.internal.job;

import io.github.commskit.Call;
import io.github.commskit.Rank;
import io.github.commskit.StackFailure;
import io.github.commskit.Unsupported;
import io.github.commskit.internal.Text;
import io.github.commskit.internal.session.Exchange;
import io.github.commskit.internal.session.Watch;
import io.github.commskit.wire.protocol.Answer;
import io.github.commskit.wire.protocol.Status;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/** Waits for one exchange, and says what its end means for the scenario. */
record SentCall(Rank rank, Exchange exchange, Watch watch) implements Call {
  /** Ends at the first error, because the other ranks may then wait for ever. */
  static void awaitAll(List<SentCall> calls) {
    List<SentCall> open = new ArrayList<>(calls);
    while (!open.isEmpty()) {
      SentCall mostUrgent =
          Collections.min(open, Comparator.comparing(call -> call.exchange.timeLeft()));
      if (!mostUrgent.watch.await(
          mostUrgent.exchange.timeLeft(), () -> open.stream().anyMatch(SentCall::hasEnded))) {
        throw mostUrgent.hang();
      }
      List<SentCall> ended = open.stream().filter(SentCall::hasEnded).toList();
      ended.forEach(SentCall::await);
      open.removeAll(ended);
    }
  }

  @Override
  public void await() {
    Answer answer = answer();
    if (answer.status() != Status.OK) {
      throw new StackFailure(
          who()
              + " answered `"
              + verb()
              + "` with "
              + (answer.status() == Status.PENDING ? "pending" : "an error: " + answer.text()));
    }
  }

  @Override
  public byte[] data() {
    return bytes("data");
  }

  byte[] bytes(String key) {
    await();
    return exchange.read(fields -> fields.bytes(key));
  }

  @Override
  public boolean succeeds() {
    return answer().status() == Status.OK;
  }

  @Override
  public Optional<String> error() {
    return Optional.of(answer())
        .filter(answer -> answer.status() == Status.ERROR)
        .map(Answer::text);
  }

  @Override
  public boolean isPending() {
    return answer().status() == Status.PENDING;
  }

  @Override
  public boolean hasEnded() {
    return exchange.answer().isPresent();
  }

  @Override
  public boolean endsWithin(Duration limit) {
    return watch.await(limit, this::hasEnded);
  }

  @Override
  public String line() {
    return anyAnswer().toString();
  }

  private Answer anyAnswer() {
    if (!endsWithin(exchange.timeLeft())) {
      throw hang();
    }
    return exchange.answer().orElseThrow();
  }

  private Answer answer() {
    Answer answer = anyAnswer();
    if (answer.status() == Status.UNSUPPORTED) {
      throw new Unsupported(
          "the stack does not offer this `"
              + verb()
              + "`"
              + (answer.text().isEmpty() ? "" : ": " + answer.text()));
    }
    return answer;
  }

  private StackFailure hang() {
    Optional<Duration> promised =
        exchange
            .request()
            .fields()
            .find("timeout")
            .map(millis -> Duration.ofMillis(Long.parseLong(millis)))
            .filter(timeout -> !timeout.equals(exchange.limit()));
    return new StackFailure(
        who()
            + " hangs: it did not "
            + (exchange.steps() > 0 ? "finish `" : "answer `")
            + verb()
            + "` within "
            + Text.seconds(exchange.limit())
            + promised
                .map(
                    timeout ->
                        ", although it declares `deadline` and the timeout was "
                            + Text.seconds(timeout))
                .orElse(""));
  }

  private String who() {
    return Seat.who(rank.index());
  }

  private String verb() {
    return exchange.request().verb();
  }
}
