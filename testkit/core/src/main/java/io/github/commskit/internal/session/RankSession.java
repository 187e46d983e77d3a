package io.github.commskit.internal.session;

import io.github.commskit.StackFailure;
import io.github.commskit.internal.KitException;
import io.github.commskit.internal.Text;
import io.github.commskit.internal.agent.AgentClient;
import io.github.commskit.internal.runtime.Node;
import io.github.commskit.wire.agent.Command;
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

/** One rank process: sends its requests, matches its answers, and reports its death. */
public final class RankSession implements AgentClient.Output {
  private static final Set<String> STEPWISE = Set.of("connect", "accept");
  private static final int LONGEST_POLL_PAUSE_MILLIS = 10;
  private static final int SHOWN_BYTES = 200;

  private final Launch launch;
  private final Watch watch;
  private final AgentClient agent;
  private final int process;
  private final LineSplitter lines = new LineSplitter();
  private final Map<Long, Exchange> open = new ConcurrentHashMap<>();
  private final AtomicLong numbers = new AtomicLong();
  private volatile boolean greeted;
  private volatile boolean released;
  private volatile boolean exited;

  private RankSession(Launch launch, Watch watch) {
    this.launch = launch;
    this.watch = watch;
    this.agent = launch.node().agent();
    this.process = agent.nextNumber();
  }

  public static RankSession start(Launch launch, Watch watch) {
    RankSession session = new RankSession(launch, watch);
    Node node = launch.node();
    node.agent().subscribe(session.process, session);
    try {
      node.agent()
          .call(
              new Command.Spawn(
                  session.process,
                  node.anchor(),
                  launch.command(),
                  launch.environment(),
                  launch.directory().toString(),
                  node.user()));
    } catch (AgentClient.Refusal e) {
      throw new KitException("cannot start the rank program: " + e.getMessage(), e);
    }
    launch.transcript().note(launch.who() + " * started");
    return session;
  }

  /** The agent's number for this program. */
  public int process() {
    return process;
  }

  public Exchange sendHello(Duration limit) {
    return send(request("hello", Fields.NONE.with("protocol", 1)), limit, false);
  }

  /** A program that cannot greet is not a stack that failed: every fault here is an error. */
  public HelloReply awaitGreeting(Exchange hello) {
    if (!watch.await(hello.timeLeft(), () -> hello.answer().isPresent())) {
      throw new KitException(
          launch.who()
              + " did not answer `hello` within "
              + Text.seconds(hello.limit())
              + "; it must print `@comms 1 ok protocol=1 ...` and a line end, and flush"
              + lastWords());
    }
    Answer answer = hello.answer().orElseThrow();
    if (answer.status() != Status.OK) {
      throw new KitException(launch.who() + " cannot start: " + answer.text());
    }
    return hello.read(HelloReply::parse);
  }

  public Request request(String verb, Fields fields) {
    return new Request(numbers.incrementAndGet(), verb, fields);
  }

  public Exchange send(Request request, Duration limit, boolean polling) {
    watch.throwTrouble();
    if (released) {
      throw new IllegalStateException(
          launch.who() + " has been killed; restart it before `" + request.verb() + "`");
    }
    if (!open.isEmpty() && !request.verb().equals("abort")) {
      throw new IllegalStateException(
          launch.who() + " still has a request open; wait for it before `" + request.verb() + "`");
    }
    Exchange exchange = new Exchange(launch.who(), request, limit, polling);
    open.put(request.number(), exchange);
    launch.transcript().note(launch.who() + " > " + request);
    write(request);
    return exchange;
  }

  /** The oldest request that has no answer yet. */
  public Optional<Exchange> waitingIn() {
    return open.values().stream()
        .min(Comparator.comparingLong(exchange -> exchange.request().number()));
  }

  /** From now on nothing that the process does is held against it. */
  public void release() {
    released = true;
    open.clear();
  }

  public void quit() {
    release();
    write(request("quit", Fields.NONE));
  }

  public void endInput() {
    release();
    agent.endInput(process);
  }

  public boolean isReleased() {
    return released;
  }

  public boolean hasExited() {
    return exited;
  }

  private synchronized void write(Request request) {
    ByteArrayOutputStream line = new ByteArrayOutputStream();
    try {
      request.writeTo(line);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    agent.write(process, line.toByteArray());
  }

  @Override
  public void onStdout(byte[] bytes) {
    try {
      lines.feed(bytes, 0, bytes.length);
    } catch (MalformedLineException e) {
      report(breach(launch.who(), e.getMessage(), ""));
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
        launch.log().write(logged);
      }
      try {
        Answer.find(line).ifPresent(this::take);
      } catch (MalformedLineException e) {
        report(
            breach(
                launch.who(),
                e.getMessage(),
                new String(
                    line,
                    marker,
                    Math.min(line.length - marker, SHOWN_BYTES),
                    StandardCharsets.UTF_8)));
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
    if (answer.status() == Status.PENDING && !STEPWISE.contains(exchange.request().verb())) {
      throw new MalformedLineException(
          "only `connect` and `accept` may answer `pending`, and this is `"
              + exchange.request().verb()
              + "`");
    }
    greeted = true;
    // Closed first, because the scenario may send its next request the moment it sees the answer.
    open.remove(answer.number());
    if (exchange.take(answer)) {
      launch
          .transcript()
          .note(
              launch.who()
                  + " < "
                  + answer
                  + (exchange.steps() == 0 ? "" : " (after " + exchange.steps() + " x pending)"));
      watch.changed();
    } else {
      open.put(answer.number(), exchange);
      long pause = Math.min(exchange.steps() / 4, LONGEST_POLL_PAUSE_MILLIS);
      CompletableFuture.delayedExecutor(
              pause * launch.node().slowdown(), TimeUnit.MILLISECONDS, Runnable::run)
          .execute(
              () -> {
                if (!released) {
                  write(exchange.request());
                }
              });
    }
  }

  @Override
  public void onStderr(byte[] bytes) {
    launch.log().write(bytes);
  }

  @Override
  public void onExit(int waitStatus) {
    lines.finish();
    takeLines();
    String death = launch.who() + " " + WaitStatus.describe(waitStatus);
    if (!released) {
      launch.transcript().note(launch.who() + " * " + WaitStatus.describe(waitStatus));
    }
    report(
        greeted
            ? new StackFailure(
                death
                    + waitingIn()
                        .map(exchange -> " in `" + exchange.request().verb() + "`")
                        .orElse(" with no request open")
                    + lastWords())
            : new KitException(death + " before it answered `hello`" + lastWords()));
    exited = true;
    watch.changed();
  }

  @Override
  public void onAgentLost(KitException cause) {
    watch.report(cause);
  }

  private void report(Throwable trouble) {
    if (!released) {
      watch.report(trouble);
    }
  }

  private String lastWords() {
    List<String> last = launch.log().lastLines();
    return last.isEmpty() ? "" : "; its last output:" + Text.below(last);
  }

  static KitException breach(String who, String mistake, String line) {
    return new KitException(
        who
            + " broke the rank protocol: "
            + mistake
            + Text.below(line.isEmpty() ? List.of() : List.of("it printed: " + line)));
  }
}
