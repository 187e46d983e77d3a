package io.github.commskit.rank;

import io.github.commskit.wire.protocol.Fields;
import io.github.commskit.wire.protocol.LineSplitter;
import io.github.commskit.wire.protocol.Request;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Optional;
import java.util.OptionalInt;

/**
 * Checks the arguments of the requests that only a {@link Communicator} has, and passes them on.
 */
final class CommunicatorVerbs {
  private CommunicatorVerbs() {}

  static Fields call(RankStack stack, JobTable jobs, Request request, Deadline deadline)
      throws Exception {
    stack.require(capabilityOf(request.verb(), stack));
    Fields fields = request.fields();
    if (!(jobs.of(fields) instanceof Communicator communicator)) {
      throw new UnsupportedOperationException(
          "`" + request.verb() + "` needs a stack that is made with withCommunicators");
    }
    switch (request.verb()) {
      case "join" -> {
        if (fields.has("address")) {
          throw new UnsupportedOperationException(
              "a non-blocking join takes an id, and no address");
        }
        int size = fields.integer("size", 1, Integer.MAX_VALUE);
        communicator.beginJoin(fields.bytes("id"), fields.integer("rank", 0, size - 1), size);
      }
      case "members" -> {
        return Fields.NONE.with("rank", communicator.rank()).with("size", communicator.size());
      }
      case "status" -> {
        return Fields.NONE.with("state", communicator.isReady() ? "ready" : "busy");
      }
      case "split" -> {
        int number = jobs.childNumber(fields);
        Optional<Communicator> child =
            communicator.split(optional(fields, "color"), fields.integer("key"), deadline);
        if (child.isPresent()) {
          jobs.put(number, child.get());
        }
      }
      case "shrink" ->
          jobs.put(
              jobs.childNumber(fields),
              communicator.shrink(fields.integers("exclude"), isSet(fields, "abort"), deadline));
      case "enqueue" ->
          communicator.enqueue(optional(fields, "to"), optional(fields, "from"), deadline);
      case "allreduce" -> {
        return Fields.NONE.with(
            "data", bytes(communicator.allReduce(floats(fields.bytes("data")), deadline)));
      }
      case "exchange" -> {
        OptionalInt to = optional(fields, "to");
        OptionalInt from = optional(fields, "from");
        byte[] data = to.isPresent() ? fields.bytes("data") : new byte[0];
        int bytes = from.isPresent() ? fields.integer("bytes", 0, LineSplitter.MAX_DATA_BYTES) : 0;
        return Fields.NONE.with("data", communicator.exchange(to, data, from, bytes, deadline));
      }
      default -> throw new AssertionError("not a communicator's verb: " + request.verb());
    }
    return Fields.NONE;
  }

  private static Capability capabilityOf(String verb, RankStack stack) {
    return switch (verb) {
      case "join" -> Capability.NONBLOCKING;
      case "status" ->
          stack.can(Capability.NONBLOCKING) ? Capability.NONBLOCKING : Capability.ASYNC_ERROR;
      case "enqueue" -> Capability.ASYNC_ERROR;
      case "split" -> Capability.SPLIT;
      case "shrink" -> Capability.SHRINK;
      case "allreduce" -> Capability.ALLREDUCE;
      case "exchange" -> Capability.PEER_DATA;
      default -> Capability.COMMUNICATORS;
    };
  }

  static boolean isSet(Fields fields, String key) {
    return fields.has(key) && fields.integer(key, 0, 1) == 1;
  }

  private static OptionalInt optional(Fields fields, String key) {
    return fields.has(key)
        ? OptionalInt.of(fields.integer(key, 0, Integer.MAX_VALUE))
        : OptionalInt.empty();
  }

  private static float[] floats(byte[] bytes) {
    if (bytes.length % Float.BYTES != 0) {
      throw new IllegalArgumentException(
          "`data=` needs whole floats, not " + bytes.length + " bytes");
    }
    float[] values = new float[bytes.length / Float.BYTES];
    ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN).asFloatBuffer().get(values);
    return values;
  }

  private static byte[] bytes(float[] values) {
    ByteBuffer bytes =
        ByteBuffer.allocate(values.length * Float.BYTES).order(ByteOrder.LITTLE_ENDIAN);
    bytes.asFloatBuffer().put(values);
    return bytes.array();
  }
}
