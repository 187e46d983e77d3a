package io.github.commskit.internal.session;

import io.github.commskit.wire.protocol.Answer;
import io.github.commskit.wire.protocol.Fields;
import io.github.commskit.wire.protocol.MalformedLineException;
import io.github.commskit.wire.protocol.Request;
import io.github.commskit.wire.protocol.Status;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** One request and, once it has come, its answer. */
public final class Exchange {
  private final String who;
  private final Request request;
  private final Duration limit;
  private final long sentNanos = System.nanoTime();
  private volatile boolean polling;
  private final AtomicInteger steps = new AtomicInteger();
  private volatile @Nullable Answer answer;

  /**
   * Starts the clock.
   *
   * @param limit how long the kit waits for the answer
   * @param polling whether {@code pending} is followed by the same line again, rather than being
   *     the answer
   */
  Exchange(String who, Request request, Duration limit, boolean polling) {
    this.who = who;
    this.request = request;
    this.limit = limit;
    this.polling = polling;
  }

  public Request request() {
    return request;
  }

  public Duration limit() {
    return limit;
  }

  public Duration age() {
    return Duration.ofNanos(System.nanoTime() - sentNanos);
  }

  public Duration timeLeft() {
    return limit.minus(age());
  }

  public Optional<Answer> answer() {
    return Optional.ofNullable(answer);
  }

  /** How often the rank has answered {@code pending}. */
  public int steps() {
    return steps.get();
  }

  public void stopPolling() {
    polling = false;
  }

  /** Says whether the answer ends the exchange. Only the channel's reader calls it. */
  boolean take(Answer next) {
    if (next.status() == Status.PENDING && polling) {
      steps.incrementAndGet();
      return false;
    }
    answer = next;
    return true;
  }

  /** Reads the {@code ok} answer; what does not parse is the rank program's mistake. */
  public <T> T read(Function<Fields, T> reader) {
    Answer given = answer().orElseThrow();
    try {
      return reader.apply(given.fields());
    } catch (MalformedLineException e) {
      throw RankSession.breach(
          who, "in its answer to `" + request.verb() + "`, " + e.getMessage(), given.toString());
    }
  }
}
