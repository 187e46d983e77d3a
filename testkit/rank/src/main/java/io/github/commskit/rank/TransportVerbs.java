package io.github.commskit.rank;

import io.github.commskit.wire.nccl.Frames;
import io.github.commskit.wire.protocol.Answer;
import io.github.commskit.wire.protocol.Fields;
import io.github.commskit.wire.protocol.LineSplitter;
import io.github.commskit.wire.protocol.Request;
import java.io.Closeable;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Keeps listeners and connections under the kit's numbers, and steps those that are half built. */
final class TransportVerbs {
  private static final int MAX_NUMBER = 1023;

  /** The deadline is the first request's: all steps of a set-up share it. */
  private record SetUp(String verb, Connection connection, Deadline deadline) {}

  private final Map<Integer, Listener> listeners = new HashMap<>();
  private final Map<Integer, SetUp> setUps = new HashMap<>();
  private final Map<Integer, Connection> connections = new HashMap<>();
  private @Nullable Transport transport;

  Answer call(RankStack stack, Request request, Deadline deadline) throws Exception {
    TransportFactory factory = stack.transport();
    Fields fields = request.fields();
    Fields result = Fields.NONE;
    switch (request.verb()) {
      case "listen" -> {
        int number = freeNumber(fields);
        Listener listener = open(factory).listen(deadline);
        listeners.put(number, listener);
        result = result.with("handle", listener.handle());
      }
      case "check" -> {
        stack.require(Capability.CHECK);
        open(factory).check(fields.bytes("handle"));
      }
      case "connect", "accept" -> {
        if (!step(stack, request, deadline)) {
          return Answer.pending(request.number());
        }
      }
      case "write" -> connection(fields, "to").write(fields.bytes("data"), deadline);
      case "read" -> {
        int bytes = fields.integer("bytes", 0, LineSplitter.MAX_DATA_BYTES);
        result = result.with("data", connection(fields, "from").read(bytes, deadline));
      }
      case "write-batch" -> writeBatch(stack, fields, deadline);
      case "read-batch" -> result = result.with("data", readBatch(stack, fields, deadline));
      case "finalize" -> shutDown(stack);
      case "close" -> close(number(fields, "ref"));
      default -> throw new AssertionError("not a transport verb: " + request.verb());
    }
    return Answer.ok(request.number(), result);
  }

  private void writeBatch(RankStack stack, Fields fields, Deadline deadline) throws Exception {
    stack.require(Capability.BATCH);
    List<byte[]> messages = Frames.split(fields.bytes("data"));
    connection(fields, "to").writeBatch(messages, tags(stack, fields, messages.size()), deadline);
  }

  private byte[] readBatch(RankStack stack, Fields fields, Deadline deadline) throws Exception {
    stack.require(Capability.BATCH);
    boolean flush = fields.has("flush") && fields.integer("flush", 0, 1) == 1;
    if (flush) {
      stack.require(Capability.FLUSH);
    }
    List<Integer> sizes = fields.integers("sizes");
    long total = 0;
    for (int size : sizes) {
      total += size;
      if (size < 0 || total > LineSplitter.MAX_DATA_BYTES) {
        throw new IOException("`sizes=` must add up to 0 to " + LineSplitter.MAX_DATA_BYTES);
      }
    }
    return Frames.join(
        connection(fields, "from")
            .readBatch(sizes, tags(stack, fields, sizes.size()), flush, deadline));
  }

  private static List<Integer> tags(RankStack stack, Fields fields, int messages)
      throws IOException {
    if (!fields.has("tags")) {
      return List.of();
    }
    stack.require(Capability.TAGS);
    List<Integer> tags = fields.integers("tags");
    if (tags.size() != messages) {
      throw new IOException("`tags=` has " + tags.size() + " tags for " + messages + " messages");
    }
    return tags;
  }

  private void shutDown(RankStack stack) throws Exception {
    stack.require(Capability.FINALIZE);
    if (!listeners.isEmpty() || !setUps.isEmpty() || !connections.isEmpty()) {
      throw new IOException("close all listeners and connections before `finalize`");
    }
    Transport ending = transport;
    transport = null;
    if (ending != null) {
      ending.shutDown();
    }
  }

  private boolean step(RankStack stack, Request request, Deadline deadline) throws Exception {
    int number = number(request.fields(), "as");
    SetUp setUp = setUps.get(number);
    if (setUp == null || !setUp.verb().equals(request.verb())) {
      setUp = new SetUp(request.verb(), begin(stack, request, deadline), deadline);
      setUps.put(number, setUp);
    }
    try {
      if (setUp.connection().step(deadline)) {
        setUps.remove(number);
        connections.put(number, setUp.connection());
        return true;
      }
      if (stack.can(Capability.DEADLINE)) {
        setUp.deadline().check("`" + setUp.verb() + "` to finish");
      }
      return false;
    } catch (Exception | Error failure) {
      try {
        close(number);
      } catch (IOException | RuntimeException e) {
        failure.addSuppressed(e);
      }
      throw failure;
    }
  }

  private Connection begin(RankStack stack, Request request, Deadline deadline) throws Exception {
    Fields fields = request.fields();
    freeNumber(fields);
    if (request.verb().equals("connect")) {
      return open(stack.transport()).connect(fields.bytes("handle"), deadline);
    }
    Listener listener = listeners.get(number(fields, "listener"));
    if (listener == null) {
      throw new IOException("there is no listener " + fields.text("listener"));
    }
    return listener.accept(deadline);
  }

  /** A number that holds nothing is no error: the kit also closes those whose set-up failed. */
  private void close(int number) throws IOException {
    SetUp setUp = setUps.remove(number);
    Closeable held = setUp != null ? setUp.connection() : connections.remove(number);
    if (held == null) {
      held = listeners.remove(number);
    }
    if (held != null) {
      held.close();
    }
  }

  private Transport open(TransportFactory factory) throws Exception {
    if (transport == null) {
      transport = factory.open();
    }
    return transport;
  }

  private Connection connection(Fields fields, String key) throws IOException {
    int number = number(fields, key);
    Connection connection = connections.get(number);
    if (connection == null) {
      throw new IOException(
          setUps.containsKey(number)
              ? "connection " + number + " is still pending"
              : "there is no connection " + number);
    }
    return connection;
  }

  private int freeNumber(Fields fields) throws IOException {
    int number = number(fields, "as");
    if (listeners.containsKey(number)
        || setUps.containsKey(number)
        || connections.containsKey(number)) {
      throw new IOException("number " + number + " is in use; close it first");
    }
    return number;
  }

  private static int number(Fields fields, String key) {
    return fields.integer(key, 0, MAX_NUMBER);
  }
}
