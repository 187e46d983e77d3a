package io.github.commskit.internal.session;

import io.github.commskit.StackFailure;
import io.github.commskit.internal.KitException;
import io.github.commskit.internal.Text;
import io.github.commskit.internal.evidence.Event;
import io.github.commskit.internal.evidence.Timeline;
import io.github.commskit.internal.process.ExitStatus;
import io.github.commskit.internal.process.JobMonitor;
import io.github.commskit.internal.process.SupervisedProcess;
import io.github.commskit.internal.process.Symptom;
import io.github.commskit.wire.protocol.Answer;
import io.github.commskit.wire.protocol.Fields;
import io.github.commskit.wire.protocol.LineSplitter;
import io.github.commskit.wire.protocol.MalformedLineException;
import io.github.commskit.wire.protocol.Request;
import io.github.commskit.wire.protocol.Status;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** Speaks the rank protocol to one process: sends its requests, and matches its answers. */
public final class ProtocolClient implements SupervisedProcess.Owner {
  private static final Set<String> STEPWISE = Set.of("connect", "accept");
  private static final int LONGEST_POLL_PAUSE_MILLIS = 10;
  private static final int SHOWN_BYTES = 200;

  private final SupervisedProcess process;
  private final Timeline timeline;
  private final JobMonitor monitor;
  private final LineSplitter lines = new LineSplitter();
  private final Map<Long, Exchange> open = new ConcurrentHashMap<>();
  private final Set<String> formsThatWorked = ConcurrentHashMap.newKeySet();
  private final AtomicLong numbers = new AtomicLong();
  private volatile boolean greeted;
  private final Set<String> communicators = ConcurrentHashMap.newKeySet();
  private volatile @Nullable Exchange lastRefused;

  /** The process is still to be started, with this as its owner. */
  public ProtocolClient(SupervisedProcess process, JobMonitor monitor) {
    this.process = process;
    this.timeline = monitor.timeline();
    this.monitor = monitor;
  }

  public SupervisedProcess process() {
    return process;
  }

  public Exchange sendHello(Duration limit) {
    return send(request("hello", Fields.NONE.with("protocol", 1)), limit, false);
  }

  /** A program that cannot say hello is not a stack that failed: every fault here is an error. */
  public HelloReply awaitHello(Exchange hello) {
    if (!hasAnswered(hello)) {
      throw new KitException(
          process.who()
              + " did not answer `hello` within "
              + Text.seconds(hello.limit())
              + ". If it is slow to start, raise comms.startTimeout; if it has started, it must"
              + " print `@comms 1 ok protocol=1 ...` and a line end, and flush"
              + process.log().lastOutput());
    }
    Answer answer = hello.answer().orElseThrow();
    if (answer.status() != Status.OK) {
      throw new KitException(process.who() + " cannot start: " + answer.text());
    }
    return hello.read(HelloReply::parse);
  }

  /** A death just after the answer is for the next wait to report. */
  private boolean hasAnswered(Exchange hello) {
    try {
      return hello.holdsInTime("`hello`", () -> hello.answer().isPresent());
    } catch (StackFailure death) {
      if (hello.answer().isEmpty()) {
        throw death;
      }
      return true;
    }
  }

  public Request request(String verb, Fields fields) {
    return new Request(numbers.incrementAndGet(), verb, fields);
  }

  public Exchange send(Request request, Duration limit, boolean polling) {
    monitor.throwFirstFailure();
    if (process.isExitExpected() && !process.wasKilledByAFault()) {
      throw new IllegalStateException(
          process.who() + " has been killed; restart it before `" + request.verb() + "`");
    }
    if (!open.isEmpty() && !request.verb().equals("abort")) {
      throw new IllegalStateException(
          process.who() + " still has a request open; wait for it before `" + request.verb() + "`");
    }
    // Asking gives no work, and a thread that polls must not seem to have some each time.
    if (!request.verb().equals("status")) {
      monitor.expectWork(process);
    }
    Exchange exchange = new Exchange(process.who(), request, limit, polling, monitor);

    open.put(request.number(), exchange);
    followCommunicators(request);
    timeline.add(
        process.rank(), Event.Kind.REQUEST, request.number(), request.verb(), request.toString());
    write(request);
    refuseForTheDead();
    return exchange;
  }

  private void followCommunicators(Request request) {
    Optional<String> named = request.fields().find("comm");
    switch (request.verb()) {
      case "root", "join" -> communicators.add(named.orElse("0"));
      case "split", "shrink" -> request.fields().find("as").ifPresent(communicators::add);
      case "leave" -> named.ifPresentOrElse(communicators::remove, communicators::clear);
      default -> {}
    }
  }

  /**
   * Nobody can know when a fault will kill the rank, so its requests end as if it had refused them.
   */
  private synchronized void refuseForTheDead() {
    if (process.wasKilledByAFault()) {
      for (Exchange exchange : List.copyOf(open.values())) {
        long number = exchange.request().number();
        open.remove(number);
        exchange.end(
            exchange.verb().equals("abort")
                ? Answer.ok(number, Fields.NONE)
                : Answer.error(number, "the scenario has killed this rank at a system call"));
      }
    }
  }

  /** The oldest request that has no answer yet. */
  public Optional<Exchange> waitingIn() {
    return open.values().stream()
        .min(Comparator.comparingLong(exchange -> exchange.request().number()));
  }

  /** Whether it has been asked for a root or a join, and not to leave since. */
  public boolean isInJob() {
    return !communicators.isEmpty();
  }

  /** The last request that got an error, unless a later one has done some work. */
  public Optional<Exchange> lastRefused() {
    return Optional.ofNullable(lastRefused).filter(exchange -> exchange.answer().isPresent());
  }

  /** Whether a request of this form has been answered with {@code ok}. */
  public boolean hasDone(Request request) {
    return formsThatWorked.contains(PromisedRequests.formOf(request));
  }

  public void quit() {
    process.expectExit();
    monitor.expectWork(process);
    write(request("quit", Fields.NONE));
  }

  public void endInput() {
    process.expectExit();
    process.handle().endInput();
  }

  private synchronized void write(Request request) {
    ByteArrayOutputStream line = new ByteArrayOutputStream();
    try {
      request.writeTo(line);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    process.handle().write(line.toByteArray());
  }

  @Override
  public void onStdout(byte[] bytes) {
    try {
      lines.feed(bytes, 0, bytes.length);
    } catch (MalformedLineException e) {
      reportBreach(e.getMessage(), "");
    }
    takeLines();
  }

  private void takeLines() {
    for (Optional<byte[]> next = lines.poll(); next.isPresent(); next = lines.poll()) {
      byte[] line = next.get();
      int marker = Answer.markerIndex(line);
      if (marker != 0) {
        byte[] logged = Arrays.copyOf(line, (marker < 0 ? line.length : marker) + 1);
        logged[logged.length - 1] = '\n';
        process.log().onStdout(logged);
      }
      try {
        Answer.find(line).filter(answer -> !process.isExitExpected()).ifPresent(this::take);
      } catch (MalformedLineException e) {
        reportBreach(
            e.getMessage(),
            new String(
                line, marker, Math.min(line.length - marker, SHOWN_BYTES), StandardCharsets.UTF_8));
      }
    }
  }

  private void take(Answer answer) {
    Exchange exchange = open.get(answer.number());
    if (exchange == null) {
      throw new MalformedLineException(
          answer.number() > 0 && answer.number() <= numbers.get()
              ? "request "
                  + answer.number()
                  + " has had its answer; each request gets one, under its own number"
              : "there is no request "
                  + answer.number()
                  + "; an answer repeats its request's number");
    }
    if (answer.status() == Status.PENDING && !STEPWISE.contains(exchange.verb())) {
      throw new MalformedLineException(
          "only `connect` and `accept` may answer `pending`, and this is `"
              + exchange.verb()
              + "`");
    }
    greeted = true;
    if (!exchange.verb().equals("abort")) {
      process.log().endCall();
    }
    if (exchange.endsWith(answer)) {
      end(exchange, answer);
    } else {
      long millis = Math.min(exchange.steps() / 4, LONGEST_POLL_PAUSE_MILLIS);
      Duration pause = monitor.timing().scaled(Duration.ofMillis(millis));
      CompletableFuture.delayedExecutor(pause.toMillis(), TimeUnit.MILLISECONDS, Runnable::run)
          .execute(
              () -> {
                if (process.isRunning()) {
                  write(exchange.request());
                }
              });
    }
  }

  /** The answer is shown last, because the scenario may go on the moment it sees it. */
  private void end(Exchange exchange, Answer answer) {
    boolean error = answer.status() == Status.ERROR;
    if (error) {
      lastRefused = exchange;
    } else if (answer.status() == Status.OK) {
      formsThatWorked.add(PromisedRequests.formOf(exchange.request()));
      lastRefused = List.of("close", "abort").contains(exchange.verb()) ? lastRefused : null;
    }
    timeline.add(
        process.rank(),
        error ? Event.Kind.ERROR_ANSWER : Event.Kind.ANSWER,
        answer.number(),
        exchange.verb(),
        answer + (exchange.steps() == 0 ? "" : " (after " + exchange.steps() + " x pending)"));
    open.remove(answer.number());
    exchange.end(answer);
    monitor.changed();
  }

  @Override
  public Optional<Throwable> onExit(ExitStatus status) {
    lines.finish();
    takeLines();
    refuseForTheDead();

    String death = process.who() + " " + status;
    if (!greeted) {
      return Optional.of(
          new KitException(death + " before it answered `hello`" + process.log().lastOutput()));
    }
    String lastOutput = process.log().lastOutput();
    Optional<String> verb = waitingIn().map(exchange -> "`" + exchange.verb() + "`");
    Optional<String> place =
        process
            .log()
            .call()
            .map(call -> call + verb.map(open -> ", during " + open).orElse(""))
            .or(() -> verb);
    String message = death + place.map(where -> " in " + where).orElse(" with no request open");
    return Optional.of(
        new Symptom(process.rank(), status + place.map(where -> " in " + where).orElse(""))
            .toFailure(status.kind(), message + lastOutput));
  }

  private void reportBreach(String mistake, String line) {
    if (!process.isExitExpected()) {
      monitor.report(breach(process.who(), mistake, line));
    }
  }

  static KitException breach(String who, String mistake, String line) {
    return new KitException(
        who
            + " broke the rank protocol: "
            + mistake
            + Text.below(line.isEmpty() ? List.of() : List.of("it printed: " + line)));
  }
}
