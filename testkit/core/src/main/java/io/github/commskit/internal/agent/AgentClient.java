package io.github.commskit.internal.agent;

import com.google.gson.Gson;
import io.github.commskit.internal.KitException;
import io.github.commskit.internal.Text;
import io.github.commskit.wire.agent.Command;
import io.github.commskit.wire.agent.Frame;
import java.io.BufferedInputStream;
import java.io.Closeable;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.time.Duration;
import java.util.Arrays;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicInteger;

/** Calls one agent, and hands on what its programs print. Thread-safe. */
public final class AgentClient implements AutoCloseable {
  public static final Duration CALL_LIMIT = Duration.ofSeconds(60);
  private static final int INPUT_PIECE_BYTES = 256 << 10;

  private final Gson gson = new Gson();
  private final AtomicInteger numbers = new AtomicInteger();
  private final Map<Integer, CompletableFuture<Frame>> calls = new ConcurrentHashMap<>();
  private final Map<Integer, Output> programs = new ConcurrentHashMap<>();
  private final ExecutorService sender =
      Executors.newSingleThreadExecutor(work -> daemon(work, "comms-agent-sender"));
  private final String name;
  private final OutputStream toAgent;
  private final Closeable channel;
  private volatile boolean ended;

  /** Takes a program's events, on the channel's one reading thread. */
  public interface Output {
    void onStdout(byte[] bytes);

    void onStderr(byte[] bytes);

    void onExit(int waitStatus);

    void onAgentLost(KitException cause);
  }

  /** The agent did not do a call, and this is its reason. */
  public static final class Refusal extends KitException {
    private static final long serialVersionUID = 1L;

    Refusal(String reason) {
      super(reason);
    }
  }

  /** The name says where the agent lives, such as "the probe container". */
  public AgentClient(String name, InputStream fromAgent, OutputStream toAgent, Closeable channel) {
    this.name = name;
    this.toAgent = toAgent;
    this.channel = channel;
    daemon(
            () -> read(new DataInputStream(new BufferedInputStream(fromAgent))),
            "comms-agent-reader")
        .start();
  }

  public <R> R call(Command<R> command) {
    String verb = command.getClass().getSimpleName();
    int number = nextNumber();
    CompletableFuture<Frame> answer = new CompletableFuture<>();
    calls.put(number, answer);
    try {
      if (ended) {
        throw lost();
      }
      send(new Frame(Frame.Kind.CALL, number, verb + " " + gson.toJson(command)));
      Frame frame = answer.get(CALL_LIMIT.toSeconds(), TimeUnit.SECONDS);
      if (frame.kind() == Frame.Kind.FAILURE) {
        throw new Refusal(frame.text());
      }
      return gson.fromJson(frame.text(), command.resultType());
    } catch (ExecutionException e) {
      throw lost();
    } catch (TimeoutException e) {
      close();
      throw new KitException(
          "the agent in "
              + name
              + " did not answer "
              + verb
              + " within "
              + Text.seconds(CALL_LIMIT),
          e);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new KitException("interrupted while waiting for the agent in " + name, e);
    } finally {
      calls.remove(number);
    }
  }

  /** A number that no other program or connection on this channel has. */
  public int nextNumber() {
    return numbers.incrementAndGet();
  }

  /** Sends the events of the program with this number to the output, until it exits. */
  public void subscribe(int process, Output output) {
    programs.put(process, output);
  }

  /** Queues bytes for a program's standard input; never blocks. */
  public void write(int process, byte[] bytes) {
    for (int from = 0; from < bytes.length; from += INPUT_PIECE_BYTES) {
      send(
          new Frame(
              Frame.Kind.STDIN,
              process,
              Arrays.copyOfRange(bytes, from, Math.min(bytes.length, from + INPUT_PIECE_BYTES))));
    }
  }

  public boolean isConnected() {
    return !ended;
  }

  public void endInput(int process) {
    send(new Frame(Frame.Kind.STDIN_END, process, ""));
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
    } finally {
      close();
      calls.values().forEach(call -> call.completeExceptionally(lost()));
      programs.values().forEach(program -> program.onAgentLost(lost()));
    }
  }

  private void deliver(Frame frame) {
    CompletableFuture<Frame> call = calls.get(frame.id());
    Output program = programs.get(frame.id());
    if (call != null) {
      call.complete(frame);
    } else if (program != null && frame.kind() == Frame.Kind.STDOUT) {
      program.onStdout(frame.body());
    } else if (program != null && frame.kind() == Frame.Kind.STDERR) {
      program.onStderr(frame.body());
    } else if (program != null && frame.kind() == Frame.Kind.EXIT) {
      programs.remove(frame.id());
      program.onExit(Integer.parseInt(frame.text()));
    }
  }

  private KitException lost() {
    return new KitException("the agent in " + name + " has gone, and its ranks with it");
  }

  private static Thread daemon(Runnable work, String name) {
    Thread thread = new Thread(work, name);
    thread.setDaemon(true);
    return thread;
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
