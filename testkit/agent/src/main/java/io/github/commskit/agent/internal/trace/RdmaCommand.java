package io.github.commskit.agent.internal.trace;

import io.github.commskit.agent.internal.proc.ProcFiles;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import org.jspecify.annotations.Nullable;

/**
 * What a library asks of the kernel's RDMA code. libibverbs does that with an ioctl, and librdmacm
 * with a write, so this holds however a program has loaded them.
 *
 * @param function the library's function that fails if the command does
 * @param input where the command's own structure is, if it has one
 */
record RdmaCommand(SystemCall call, String function, long input) {
  private static final int IOCTL = 16;
  private static final int VERBS_IOCTL = 0xc0181b01;
  private static final int IOCTL_HEADER_BYTES = 24;
  private static final int ATTRIBUTE_BYTES = 16;
  private static final int MOST_ATTRIBUTES = 64;
  private static final int WRITE_HEADER_BYTES = 8;

  // The attributes of the method that carries a command of the older interface.
  private static final int COMMAND_INPUT = 0;
  private static final int COMMAND_OUTPUT = 1;
  private static final int COMMAND_NUMBER = 2;

  /** By the numbers in the kernel's ib_user_verbs.h. */
  private static final Map<Integer, String> VERBS =
      Map.of(
          3,
          "ibv_alloc_pd",
          5,
          "ibv_create_ah",
          9,
          "ibv_reg_mr",
          17,
          "ibv_create_comp_channel",
          18,
          "ibv_create_cq",
          24,
          "ibv_create_qp",
          26,
          "ibv_modify_qp",
          28,
          "ibv_post_send",
          32,
          "ibv_create_srq");

  /** By object and method, as in ib_user_ioctl_cmds.h. */
  private static final Map<List<Integer>, String> METHODS =
      Map.of(
          List.of(1, 0),
          "ibv_dealloc_pd",
          List.of(3, 0),
          "ibv_create_cq",
          List.of(3, 1),
          "ibv_destroy_cq",
          List.of(4, 0),
          "ibv_create_qp",
          List.of(4, 1),
          "ibv_destroy_qp",
          List.of(5, 0),
          "ibv_create_srq",
          List.of(7, 1),
          "ibv_dereg_mr",
          List.of(7, 4),
          "ibv_reg_mr",
          List.of(7, 5),
          "ibv_reg_mr");

  /** By the numbers in rdma_user_cm.h. */
  private static final Map<Integer, String> CM =
      Map.ofEntries(
          Map.entry(0, "rdma_create_id"),
          Map.entry(1, "rdma_destroy_id"),
          Map.entry(2, "rdma_bind_addr"),
          Map.entry(3, "rdma_resolve_addr"),
          Map.entry(4, "rdma_resolve_route"),
          Map.entry(6, "rdma_connect"),
          Map.entry(7, "rdma_listen"),
          Map.entry(8, "rdma_accept"),
          Map.entry(12, "rdma_get_cm_event"),
          Map.entry(20, "rdma_bind_addr"),
          Map.entry(21, "rdma_resolve_addr"));

  private static final int CONNECT_REQUEST = 4;
  private static final int ATTRIBUTE_MASK_OFFSET = 68;
  private static final int ADDRESS_VECTOR = 1 << 7;

  static Optional<RdmaCommand> of(SystemCall call) {
    if (call.number() == IOCTL && (int) call.argument(1) == VERBS_IOCTL) {
      long header = call.thread().readLong(call.argument(2));
      List<Integer> method =
          List.of((int) (header >>> 16) & 0xffff, (int) (header >>> 32) & 0xffff);
      return method.equals(List.of(0, 0))
          ? named(
              call,
              VERBS.get((int) attribute(call, COMMAND_NUMBER) & 0xff),
              attribute(call, COMMAND_INPUT))
          : named(call, METHODS.get(method), 0);
    }
    String file =
        call.number() == SystemCall.WRITE
            ? ProcFiles.linkIfThere(
                "/proc/" + call.thread().pid() + "/fd/" + (int) call.argument(0))
            : "";
    Map<Integer, String> names =
        file.endsWith("/infiniband/rdma_cm")
            ? CM
            : file.contains("/infiniband/uverbs") ? VERBS : Map.of();
    return names.isEmpty()
        ? Optional.empty()
        : named(
            call,
            names.get((int) call.thread().readLong(call.argument(1)) & 0xff),
            call.argument(1) + WRITE_HEADER_BYTES);
  }

  private static Optional<RdmaCommand> named(
      SystemCall call, @Nullable String function, long input) {
    return Optional.ofNullable(function).map(name -> new RdmaCommand(call, name, input));
  }

  /**
   * The value of an ioctl's attribute, or its address if it is longer than 8 bytes; 0 if it has
   * none.
   */
  private static long attribute(SystemCall call, int id) {
    int count = (int) Math.min(call.thread().readLong(call.argument(2)) >>> 48, MOST_ATTRIBUTES);
    ByteBuffer all =
        ByteBuffer.wrap(
                call.thread().read(call.argument(2) + IOCTL_HEADER_BYTES, count * ATTRIBUTE_BYTES))
            .order(ByteOrder.nativeOrder());
    for (int at = 0; at + ATTRIBUTE_BYTES <= all.limit(); at += ATTRIBUTE_BYTES) {
      if (all.getShort(at) == id) {
        return all.getLong(at + Long.BYTES);
      }
    }
    return 0;
  }

  /** Whether the kernel looks up the peer's address for it. */
  boolean setsAPath() {
    return function.equals("ibv_modify_qp")
        && call.number() == IOCTL
        && (word(input + ATTRIBUTE_MASK_OFFSET) & ADDRESS_VECTOR) != 0;
  }

  /** The table of {@code rdma res} that has what it makes or destroys; else empty. */
  String table() {
    return function.matches("rdma_(create_id|destroy_id|get_cm_event)")
        ? "cm_id"
        : call.number() == IOCTL && function.matches("ibv_(?!modify).*_(pd|mr|cq|qp)")
            ? function.substring(function.length() - 2)
            : "";
  }

  boolean destroys() {
    return function.matches("[a-z]+_de.*");
  }

  /**
   * The number by which its file knows the object. For a new one, ask when the call has succeeded.
   */
  OptionalInt handle() {
    return switch (function) {
      case "rdma_create_id" -> OptionalInt.of(word(call.thread().readLong(input + Long.BYTES)));
      case "rdma_destroy_id" -> OptionalInt.of(word(input + Long.BYTES));
      case "rdma_get_cm_event" -> {
        long id = call.thread().readLong(input) + Long.BYTES;
        yield word(id + Integer.BYTES) == CONNECT_REQUEST
            ? OptionalInt.of(word(id))
            : OptionalInt.empty();
      }
      // Each method has the handle as its attribute 0, and each older answer begins with it.
      default ->
          OptionalInt.of(
              isOlder() ? word(attribute(call, COMMAND_OUTPUT)) : (int) attribute(call, 0));
    };
  }

  private boolean isOlder() {
    return (int) (call.thread().readLong(call.argument(2)) >>> 16) == 0;
  }

  private int word(long address) {
    return (int) call.thread().readLong(address);
  }
}
