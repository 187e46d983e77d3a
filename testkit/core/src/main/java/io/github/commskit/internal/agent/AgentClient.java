package io.github.commskit.internal.agent;

import com.google.gson.Gson;
import io.github.commskit.internal.Background;
import io.github.commskit.internal.KitException;
import io.github.commskit.internal.Text;
import io.github.commskit.internal.time.KitClock;
import io.github.commskit.wire.agent.Command;
import io.github.commskit.wire.agent.Frame;
import java.io.BufferedInputStream;
import java.io.Closeable;
import java.io.DataInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.time.Duration;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;

/** Calls one agent, and hands on what its programs print. Thread-safe. */
public final class AgentClient implements AutoCloseable {
  public static final Duration CALL_LIMIT = Duration.ofSeconds(60);
  private static final int INPUT_PIECE_BYTES = 256 << 10;

  private final Gson gson = new Gson();
  private final AtomicInteger numbers = new AtomicInteger();
  private final Map<Integer, CompletableFuture<Frame>> calls = new ConcurrentHashMap<>();
  private final Map<Integer, ProgramListener> programs = new ConcurrentHashMap<>();
  private final ExecutorService sender =
      Executors.newSingleThreadExecutor(work -> Background.thread("comms-agent-sender", work));
  private final AgentLocation location;
  private final OutputStream toAgent;
  private final Closeable channel;
  private final KitClock clock;
  private final Duration callLimit;
  private volatile boolean ended;
  private volatile String silence = "";

  /** The agent did not do a call, and this is its reason. */
  public static final class Refusal extends KitException {
    private static final long serialVersionUID = 1L;

    Refusal(String reason) {
      super(reason);
    }
  }

  public AgentClient(
      AgentLocation location,
      InputStream fromAgent,
      OutputStream toAgent,
      Closeable channel,
      KitClock clock,
      Duration startLimit) {
    this.callLimit = Collections.max(List.of(CALL_LIMIT, startLimit));
    this.location = location;
    this.toAgent = toAgent;
    this.channel = channel;
    this.clock = clock;
    Background.thread(
            "comms-agent-reader",
            () -> read(new DataInputStream(new BufferedInputStream(fromAgent))))
        .start();
  }

  public <R> R call(Command<R> command) {
    return call(command, callLimit);
  }

  /** An agent that does not answer within the limit is given up. */
  public <R> R call(Command<R> command, Duration limit) {
    String verb = command.getClass().getSimpleName();
    int number = nextNumber();
    CompletableFuture<Frame> answer = new CompletableFuture<>();
    calls.put(number, answer);
    try {
      if (ended) {
        throw lost();
      }
      send(new Frame(Frame.Kind.CALL, number, verb + " " + gson.toJson(command)));
      if (!clock.awaitEnd("the agent in " + location.name(), limit, answer)) {
        silence = "did not answer within " + Text.seconds(limit);
        close();
      }
      if (!answer.isDone() || answer.isCompletedExceptionally()) {
        throw lost();
      } else if (answer.join().kind() == Frame.Kind.FAILURE) {
        throw new Refusal(answer.join().text());
      }
      return gson.fromJson(answer.join().text(), command.resultType());
    } finally {
      calls.remove(number);
    }
  }

  /** A number that no other program or connection on this channel has. */
  public int nextNumber() {
    return numbers.incrementAndGet();
  }

  /** Sends the events of the program with this number to the listener, until it exits. */
  public void subscribe(int process, ProgramListener listener) {
    programs.put(process, listener);
  }

  /** Queues bytes for a program's standard input; never blocks. */
  public void write(int process, byte[] bytes) {
    for (int from = 0; from < bytes.length; from += INPUT_PIECE_BYTES) {
      int to = Math.min(bytes.length, from + INPUT_PIECE_BYTES);
      send(new Frame(Frame.Kind.STDIN, process, Arrays.copyOfRange(bytes, from, to)));
    }
  }

  public void endInput(int process) {
    send(new Frame(Frame.Kind.STDIN_END, process, ""));
  }

  /** What has become of the agent, once it has gone. */
  public Optional<String> loss() {
    return ended ? Optional.of(String.valueOf(lost().getMessage())) : Optional.empty();
  }

  /** A frozen agent would block a write for ever, so callers leave the writing to a thread. */
  private synchronized void send(Frame frame) {
    if (!sender.isShutdown()) {
      sender.execute(
          () -> {
            try {
              frame.write(toAgent);
            } catch (IOException e) {
              close();
            }
          });
    }
  }

  private void read(DataInputStream in) {
    try {
      for (Optional<Frame> frame = Frame.read(in); frame.isPresent(); frame = Frame.read(in)) {
        deliver(frame.get());
      }
    } catch (IOException channelBroke) {
      // The same as its end: everyone who waits is told below.
    } catch (RuntimeException | OutOfMemoryError e) {
      silence = "sent what the kit could not take (" + e + ")";
    } finally {
      close();
      calls.values().forEach(call -> call.completeExceptionally(new EOFException()));
      if (!programs.isEmpty()) {
        KitException cause = lost();
        programs.values().forEach(program -> program.onAgentLost(cause));
      }
    }
  }

  private void deliver(Frame frame) {
    CompletableFuture<Frame> call = calls.get(frame.id());
    ProgramListener program = programs.get(frame.id());
    if (call != null) {
      call.complete(frame);
    } else if (program != null) {
      switch (frame.kind()) {
        case STDOUT -> program.onStdout(frame.body());
        case STDERR -> program.onStderr(frame.body());
        case DESCRIPTORS -> program.onDescriptors(Integer.parseInt(frame.text()));
        case OUT_OF_MEMORY -> program.onOutOfMemory(Long.parseLong(frame.text()));
        case EXIT -> {
          programs.remove(frame.id());
          program.onExit(Integer.parseInt(frame.text()));
        }
        default -> throw new IllegalStateException("an agent does not send " + frame.kind());
      }
    }
  }

  private KitException lost() {
    return new KitException(
        "the agent in "
            + location.name()
            + " "
            + (silence.isEmpty() ? "has gone" : silence)
            + ", and its ranks with it"
            + (silence.isEmpty()
                ? location.awaitEnd().map(cause -> ": " + cause).orElse("")
                : "; on a busy machine, raise comms.startTimeout. Its output is in the reports,"
                    + " under runtime"));
  }

  /** Ends the channel, at which the agent kills its ranks and exits. */
  @Override
  public synchronized void close() {
    ended = true;
    sender.shutdownNow();
    try {
      channel.close();
    } catch (IOException alreadyBroken) {
      // Nothing more can be done to end it.
    }
  }
}
