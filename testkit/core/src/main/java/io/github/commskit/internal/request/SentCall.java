package io.github.commskit.internal.request;

import io.github.commskit.Call;
import io.github.commskit.FailureKind;
import io.github.commskit.ProtocolBreach;
import io.github.commskit.StackFailure;
import io.github.commskit.Unsupported;
import io.github.commskit.internal.Text;
import io.github.commskit.internal.evidence.Place;
import io.github.commskit.internal.process.JobMonitor;
import io.github.commskit.internal.process.Symptom;
import io.github.commskit.internal.session.Exchange;
import io.github.commskit.internal.session.ProtocolClient;
import io.github.commskit.wire.protocol.Answer;
import io.github.commskit.wire.protocol.Status;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;

/**
 * Waits for one exchange, and says what its end means for the scenario.
 *
 * @param promise the capability under which the request must not be answered {@code unsupported}
 */
record SentCall(
    RankRequests rank, ProtocolClient client, Exchange exchange, Supplier<Optional<String>> promise)
    implements Call {
  /** A stack may keep to the request's timeout without saying so, and answer a moment after it. */
  private static final Duration GRACE = Duration.ofMillis(300);

  /** Ends at the first error, because the other ranks may then wait for ever. */
  static void awaitAll(List<SentCall> calls) {
    List<SentCall> open = new ArrayList<>(calls);
    while (!open.isEmpty()) {
      SentCall mostUrgent =
          Collections.min(open, Comparator.comparing(call -> call.exchange.timeLeft()));
      mostUrgent.awaitOrFail(() -> open.stream().anyMatch(SentCall::hasEnded));
      List<SentCall> ended = open.stream().filter(SentCall::hasEnded).toList();
      ended.forEach(SentCall::await);
      open.removeAll(ended);
    }
  }

  private void awaitOrFail(BooleanSupplier answered) {
    if (exchange.holdsInTime(name(), answered)) {
      return;
    }
    boolean ownTimeout =
        exchange.timeout().equals(Optional.of(exchange.limit()))
            && endsWithin(monitor().timing().scaled(GRACE))
            && exchange.answer().orElseThrow().status() == Status.ERROR;
    if (!ownTimeout) {
      throw lateAnswer().orElseGet(this::hang);
    }
  }

  @Override
  public void await() {
    Answer answer = answer();
    if (answer.status() != Status.OK) {
      throw refusal(
          rank
              + " answered "
              + verb()
              + " with "
              + (answer.status() == Status.PENDING ? "pending" : "an error: " + answer.text()));
    }
  }

  @Override
  public byte[] data() {
    return bytes("data");
  }

  @Override
  public String value(String key) {
    await();
    return exchange.read(fields -> fields.text(key));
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
    rank.job().unread.remove(this);
    return exchange.answer().isPresent();
  }

  @Override
  public boolean endsWithin(Duration limit) {
    return monitor().await(name(), limit, this::hasEnded);
  }

  @Override
  public String line() {
    return anyAnswer().toString();
  }

  private Answer anyAnswer() {
    awaitOrFail(this::hasEnded);
    return exchange.answer().orElseThrow();
  }

  Answer answer() {
    Answer answer = anyAnswer();
    if (answer.status() != Status.UNSUPPORTED) {
      return answer;
    }
    String words = answer.text().isEmpty() ? "" : ": " + answer.text();
    Optional<String> capability = promise.get().filter(word -> !client.hasDone(exchange.request()));
    if (capability.isPresent()) {
      throw new ProtocolBreach(
          "the stack declares `"
              + capability.get()
              + "`, but "
              + rank
              + " answered a plain "
              + verb()
              + " with `unsupported`"
              + words
              + "\n  implement it, or take `"
              + capability.get()
              + "` out of `can=`");
    }
    throw new Unsupported("the stack does not offer this " + verb() + words);
  }

  private StackFailure hang() {
    return hang(limit(), this::lateAnswer);
  }

  StackFailure hang(String limit, Supplier<Optional<StackFailure>> correction) {
    return new Symptom(rank.index(), List.of(Place.withoutCode(verb())), correction)
        .toFailure(
            FailureKind.HANG,
            rank
                + " hangs"
                + client.process().log().call().map(call -> " in " + call).orElse("")
                + ": it did not "
                + (exchange.steps() > 0 ? "finish " : "answer ")
                + verb()
                + " within "
                + limit);
  }

  /** What happened, if the answer has come after all. */
  private Optional<StackFailure> lateAnswer() {
    return exchange
        .answer()
        .map(
            answer -> {
              String late =
                  rank + " answered " + verb() + " only after " + Text.seconds(exchange.age());
              return answer.status() == Status.ERROR
                  ? refusal(late + ", with an error: " + answer.text() + "\n  it had " + limit())
                  : new Symptom(rank.index(), verb())
                      .toFailure(FailureKind.HANG, late + "; it had " + limit());
            });
  }

  private StackFailure refusal(String message) {
    return new Symptom(rank.index(), verb()).toFailure(FailureKind.REFUSAL, message);
  }

  private String limit() {
    return Text.seconds(exchange.limit())
        + exchange
            .timeout()
            .filter(timeout -> !timeout.equals(exchange.limit()))
            .map(
                timeout ->
                    ", although it declares `deadline` and the timeout was "
                        + Text.seconds(timeout))
            .orElse("");
  }

  private JobMonitor monitor() {
    return rank.monitor();
  }

  private String name() {
    return "the answer of " + rank + " to " + verb();
  }

  private String verb() {
    return "`" + exchange.verb() + "`";
  }
}
