package io.github.commskit.internal.session;

import io.github.commskit.internal.process.JobMonitor;
import io.github.commskit.wire.protocol.Answer;
import io.github.commskit.wire.protocol.Fields;
import io.github.commskit.wire.protocol.MalformedLineException;
import io.github.commskit.wire.protocol.Request;
import io.github.commskit.wire.protocol.Status;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** One request and, once it has come, its answer. */
public final class Exchange {
  private final String who;
  private final Request request;
  private final Duration limit;
  private final JobMonitor monitor;
  private final long sentNanos;
  private final long sentWallNanos = System.nanoTime();
  private final AtomicInteger steps = new AtomicInteger();
  private volatile boolean polling;
  private volatile @Nullable Answer answer;
  private volatile Duration took = Duration.ZERO;
  private volatile boolean outlivedItsTimeout;

  /**
   * Starts the clock.
   *
   * @param limit how long the kit waits for the answer
   * @param polling whether {@code pending} is followed by the same line again, rather than being
   *     the answer
   */
  Exchange(String who, Request request, Duration limit, boolean polling, JobMonitor monitor) {
    this.who = who;
    this.request = request;
    this.limit = limit;
    this.polling = polling;
    this.monitor = monitor;
    this.sentNanos = monitor.clock().nanos();
  }

  public Request request() {
    return request;
  }

  public String verb() {
    return request.verb();
  }

  public Duration limit() {
    return limit;
  }

  /** The time that counts against the rank: until the answer, or until now. */
  public Duration age() {
    return answer == null
        ? Duration.ofNanos(Math.max(0, monitor.clock().nanos() - sentNanos))
        : took;
  }

  public Duration timeLeft() {
    return limit.minus(age());
  }

  /** Says whether the condition came to hold within the request's limit. */
  public boolean holdsInTime(String name, BooleanSupplier condition) {
    return monitor.await(name, timeLeft(), condition);
  }

  /** The {@code timeout=} of the request. */
  public Optional<Duration> timeout() {
    return request
        .fields()
        .find("timeout")
        .map(millis -> Duration.ofMillis(Long.parseLong(millis)));
  }

  /** Whether the answer came when the stack's own timer, if it has one, had about run out. */
  public boolean outlivedItsTimeout() {
    return outlivedItsTimeout;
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

  /** Says whether the answer ends the exchange, and counts it as a step if it does not. */
  boolean endsWith(Answer next) {
    boolean goesOn = next.status() == Status.PENDING && polling;
    if (goesOn) {
      steps.incrementAndGet();
    }
    return !goesOn;
  }

  void end(Answer last) {
    took = age();
    long wallNanos = System.nanoTime() - sentWallNanos;
    outlivedItsTimeout =
        timeout().filter(timeout -> wallNanos >= timeout.toNanos() * 0.9).isPresent();
    answer = last;
  }

  /** Reads the {@code ok} answer; what does not parse is the rank program's mistake. */
  public <T> T read(Function<Fields, T> reader) {
    Answer given = answer().orElseThrow();
    try {
      return reader.apply(given.fields());
    } catch (MalformedLineException e) {
      throw ProtocolClient.breach(
          who, "in its answer to `" + verb() + "`, " + e.getMessage(), given.toString());
    }
  }
}
