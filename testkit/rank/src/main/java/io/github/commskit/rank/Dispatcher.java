package io.github.commskit.rank;

import io.github.commskit.wire.protocol.Answer;
import io.github.commskit.wire.protocol.Fields;
import io.github.commskit.wire.protocol.Request;
import java.io.IOException;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Turns a request into a call to the stack, and the outcome into an answer. */
final class Dispatcher {
  static final int PROTOCOL = 1;

  private final StackFactory factory;
  private final Map<String, String> environment;
  private final TransportVerbs transport = new TransportVerbs();
  private volatile @Nullable RankStack stack;
  private @Nullable JobTable jobs;

  Dispatcher(StackFactory factory, Map<String, String> environment) {
    this.factory = factory;
    this.environment = environment;
  }

  boolean hasStarted() {
    return stack != null;
  }

  boolean refusesAbort() {
    RankStack started = stack;
    return started != null && !started.can(Capability.ABORT);
  }

  Answer dispatch(Request request, Deadline deadline) {
    try {
      return call(request, deadline);
    } catch (UnsupportedOperationException e) {
      return Answer.unsupported(request.number(), describe(e));
    } catch (Exception | LinkageError | AssertionError | VirtualMachineError e) {
      if (!(e instanceof IOException || e instanceof IllegalArgumentException)) {
        e.printStackTrace();
      }
      return Answer.error(request.number(), describe(e));
    }
  }

  static String describe(Throwable failure) {
    String message = failure.getMessage();
    return message == null || message.isBlank() ? failure.toString() : message;
  }

  private Answer call(Request request, Deadline deadline) throws Exception {
    long number = request.number();
    return switch (request.verb()) {
      case "hello" -> Answer.ok(number, hello(request.fields()));
      case "abort" -> {
        jobs().abort(request.fields());
        yield Answer.ok(number, Fields.NONE);
      }
      case "join" ->
          Answer.ok(
              number,
              CommunicatorVerbs.isSet(request.fields(), "nonblocking")
                  ? CommunicatorVerbs.call(started(), jobs(), request, deadline)
                  : BootstrapVerbs.call(started(), jobs(), request, deadline));
      case "root", "allgather", "barrier", "send", "recv", "leave" ->
          Answer.ok(number, BootstrapVerbs.call(started(), jobs(), request, deadline));
      case "members", "status", "split", "shrink", "enqueue", "allreduce", "exchange" ->
          Answer.ok(number, CommunicatorVerbs.call(started(), jobs(), request, deadline));
      case "listen",
          "check",
          "connect",
          "accept",
          "write",
          "read",
          "close",
          "write-batch",
          "read-batch",
          "finalize" ->
          transport.call(started(), request, deadline);
      default -> Answer.unsupported(number, "unknown verb `" + request.verb() + "`");
    };
  }

  private Fields hello(Fields fields) throws Exception {
    if (fields.has("protocol") && fields.integer("protocol") < PROTOCOL) {
      throw new UnsupportedOperationException("this program speaks protocol " + PROTOCOL);
    }
    if (stack == null) {
      stack = factory.open(environment);
    }
    return started().hello();
  }

  private JobTable jobs() throws IOException {
    if (jobs == null) {
      jobs = new JobTable(started());
    }
    return jobs;
  }

  private RankStack started() throws IOException {
    RankStack started = stack;
    if (started == null) {
      throw new IOException("the stack has not started: `hello` must succeed first");
    }
    return started;
  }

  void shutDown() {
    RankStack started = stack;
    try {
      if (started != null) {
        started.shutDown();
      }
    } catch (Exception e) {
      System.err.println("the stack did not shut down: " + describe(e));
    }
  }
}
