package io.github.commskit.rank;

import io.github.commskit.wire.protocol.Fields;
import io.github.commskit.wire.protocol.LineSplitter;
import io.github.commskit.wire.protocol.Request;

/** Checks the arguments of bootstrap requests and passes them on. */
final class BootstrapVerbs {
  private static final int MAX_TAG = 32767;

  private BootstrapVerbs() {}

  static Fields call(RankStack stack, JobTable jobs, Request request, Deadline deadline)
      throws Exception {
    Fields fields = request.fields();
    Bootstrap bootstrap = jobs.of(fields);
    switch (request.verb()) {
      case "root" -> {
        int size = fields.integer("size", 1, Integer.MAX_VALUE);
        return Fields.NONE.with(
            "id",
            hasAddress(stack, fields)
                ? bootstrap.rootAt(fields.text("address"), size, deadline)
                : bootstrap.root(size, deadline));
      }
      case "join" -> {
        int size = fields.integer("size", 1, Integer.MAX_VALUE);
        int rank = fields.integer("rank", 0, size - 1);
        if (hasAddress(stack, fields)) {
          bootstrap.joinAt(fields.text("address"), rank, size, deadline);
        } else {
          bootstrap.join(fields.bytes("id"), rank, size, deadline);
        }
      }
      case "allgather" -> {
        byte[] slice = fields.bytes("data");
        return Fields.NONE.with(
            "data",
            hasGroup(stack, fields)
                ? bootstrap.groupAllGather(fields.integers("ranks"), slice, deadline)
                : bootstrap.allGather(slice, deadline));
      }
      case "barrier" -> {
        if (hasGroup(stack, fields)) {
          bootstrap.groupBarrier(fields.integers("ranks"), deadline);
        } else {
          bootstrap.barrier(deadline);
        }
      }
      case "send" -> {
        stack.require(Capability.MESSAGES);
        bootstrap.send(peer(fields), tag(fields), fields.bytes("data"), deadline);
      }
      case "recv" -> {
        stack.require(Capability.MESSAGES);
        int bytes = fields.integer("bytes", 0, LineSplitter.MAX_DATA_BYTES);
        return Fields.NONE.with(
            "data", bootstrap.receive(peer(fields), tag(fields), bytes, deadline));
      }
      case "leave" -> jobs.leave(fields, deadline);
      default -> throw new AssertionError("not a bootstrap verb: " + request.verb());
    }
    return Fields.NONE;
  }

  private static int peer(Fields fields) {
    return fields.integer("peer", 0, Integer.MAX_VALUE);
  }

  private static int tag(Fields fields) {
    return fields.integer("tag", 0, MAX_TAG);
  }

  private static boolean hasAddress(RankStack stack, Fields fields) {
    if (fields.has("address")) {
      stack.require(Capability.ADDRESS);
    }
    return fields.has("address");
  }

  private static boolean hasGroup(RankStack stack, Fields fields) {
    if (fields.has("ranks")) {
      stack.require(Capability.GROUPS);
    }
    return fields.has("ranks");
  }
}
