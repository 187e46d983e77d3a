package io.github.commskit.agent.internal;

import com.google.gson.Gson;
import io.github.commskit.agent.internal.os.Children;
import io.github.commskit.agent.internal.os.Limits;
import io.github.commskit.agent.internal.os.Threads;
import io.github.commskit.agent.internal.proc.Observer;
import io.github.commskit.wire.agent.Frame;
import java.io.BufferedInputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.Optional;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;

/** Serves the kit's calls, each on its own thread, until the channel ends. */
final class Agent {
  private final Gson gson = new Gson();
  private final ExecutorService workers =
      Executors.newCachedThreadPool(work -> Threads.daemon("call", work));
  private final Children children = new Children();
  private final Observer observer = new Observer();
  private final Programs programs = new Programs(children, observer, this::send);
  private final Handlers handlers = new Handlers(children, programs, observer);
  private final OutputStream toKit;

  /** Fair, or a rank that floods its output would keep the answers to the kit's calls waiting. */
  private final Lock sending = new ReentrantLock(true);

  private volatile boolean leaving;

  Agent(OutputStream toKit) {
    this.toKit = toKit;
  }

  void serve(InputStream fromKit) throws IOException {
    Limits.forbidCoreFiles();
    Children.adoptOrphans();
    Threads.start("watchdog", new Watchdog(programs, this::send));
    Runtime.getRuntime().addShutdownHook(new Thread(this::killAll));
    DataInputStream in = new DataInputStream(new BufferedInputStream(fromKit));
    for (Optional<Frame> next = Frame.read(in); next.isPresent(); next = Frame.read(in)) {
      Frame frame = next.get();
      if (frame.kind() == Frame.Kind.STDIN) {
        programs.write(frame.id(), frame.body());
      } else if (frame.kind() == Frame.Kind.STDIN_END) {
        programs.endInput(frame.id());
      } else {
        workers.execute(() -> answer(frame));
      }
    }
  }

  private void answer(Frame call) {
    try {
      send(new Frame(Frame.Kind.RESULT, call.id(), gson.toJson(execute(call.text()))));
    } catch (IOException | RuntimeException e) {
      String reason = e.getClass() == IOException.class ? e.getMessage() : e.toString();
      send(new Frame(Frame.Kind.FAILURE, call.id(), String.valueOf(reason)));
    }
  }

  private Object execute(String call) throws IOException {
    int space = call.indexOf(' ');
    Handlers.Entry<?> handler = handlers.named(call.substring(0, space));
    return handler.run(gson.fromJson(call.substring(space + 1), handler.type()));
  }

  private void send(Frame frame) {
    sending.lock();
    try {
      if (!leaving) {
        frame.write(toKit);
      }
    } catch (IOException kitHasGone) {
      // The reading side sees the same, and ends the agent.
    } finally {
      sending.unlock();
    }
  }

  private void killAll() {
    // The kit would take the deaths that follow for crashes of the stack.
    leaving = true;
    try {
      programs.killAll();
    } catch (IOException e) {
      System.err.println(e.getMessage());
    }
  }
}
