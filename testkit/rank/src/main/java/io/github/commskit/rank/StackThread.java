package io.github.commskit.rank;

import io.github.commskit.wire.protocol.Answer;
import io.github.commskit.wire.protocol.Fields;
import io.github.commskit.wire.protocol.Request;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Runs requests in order on one thread, so that the input can be read while one of them waits. */
final class StackThread implements Runnable {
  private static final long DEFAULT_TIMEOUT_MILLIS = 60_000;
  // Requests that are piped in by hand are followed at once by the end of the input.
  private static final long START_GRACE_MILLIS = 10_000;
  private static final long END_GRACE_MILLIS = 500;
  // Native stacks expect what a C program's main thread has.
  private static final long STACK_BYTES = 8 << 20;

  private record Call(Request request, Deadline deadline) {}

  private final Dispatcher dispatcher;
  private final OutputStream out;
  private final Thread thread = new Thread(null, this, "comms-stack", STACK_BYTES);
  private final Deque<Call> open = new ArrayDeque<>();
  private boolean finishing;

  StackThread(Dispatcher dispatcher, OutputStream out) {
    this.dispatcher = dispatcher;
    this.out = new BufferedOutputStream(out, 64 << 10);
  }

  void start() {
    thread.setDaemon(true);
    thread.start();
  }

  void submit(Request request) {
    Fields fields = request.fields();
    long timeout = fields.has("timeout") ? fields.integer("timeout") : DEFAULT_TIMEOUT_MILLIS;
    if (request.verb().equals("abort")) {
      if (dispatcher.refusesAbort()) {
        answer(Answer.unsupported(request.number(), "this stack does not offer `abort`"));
        return;
      }
      abortOpenCalls(fields);
    }
    synchronized (this) {
      open.add(new Call(request, Deadline.afterMillis(timeout)));
      notifyAll();
    }
  }

  void answer(Answer answer) {
    synchronized (out) {
      try {
        answer.writeTo(out);
      } catch (IOException e) {
        System.err.println("cannot answer request " + answer.number() + ": " + e.getMessage());
      }
    }
  }

  /** Gives open calls a moment, then aborts them. One that still runs is left behind. */
  void finish() {
    synchronized (this) {
      finishing = true;
      notifyAll();
    }
    try {
      Deadline start = Deadline.afterMillis(START_GRACE_MILLIS);
      boolean starting;
      do {
        starting = !dispatcher.hasStarted();
        thread.join(END_GRACE_MILLIS);
      } while (starting && thread.isAlive() && start.remainingMillis() > 0);
      abortOpenCalls(Fields.NONE);
      thread.join(END_GRACE_MILLIS);
    } catch (InterruptedException e) {
      abortOpenCalls(Fields.NONE);
      Thread.currentThread().interrupt();
    }
  }

  /** Those on the communicator that the abort names, or all. */
  private void abortOpenCalls(Fields abort) {
    List<Call> calls;
    synchronized (this) {
      calls = new ArrayList<>(open);
    }
    for (Call call : calls) {
      if (!abort.has("comm")
          || abort.text("comm").equals(call.request().fields().find("comm").orElse("0"))) {
        call.deadline().abort();
      }
    }
  }

  @Override
  public void run() {
    try {
      for (Call call = next(); call != null; call = next()) {
        Answer answer = dispatcher.dispatch(call.request(), call.deadline());
        synchronized (this) {
          open.remove();
        }
        // A stack may have interrupted this thread to end its call; that must not reach the next.
        Thread.interrupted();
        answer(answer);
      }
    } finally {
      dispatcher.shutDown();
    }
  }

  private synchronized @Nullable Call next() {
    while (open.isEmpty() && !finishing) {
      try {
        wait();
      } catch (InterruptedException e) {
        System.err.println("ignored an interrupt that came after its call had ended");
      }
    }
    return open.peek();
  }
}
