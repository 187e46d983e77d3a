package io.github.commskit.agent.internal.trace;

import io.github.commskit.agent.internal.proc.ProcFiles;
import io.github.commskit.wire.agent.Observation.SocketState;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.IntConsumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.LongStream;

/** Changes a call in the ways that a kernel could. Each method says whether it had cause to. */
final class CallEffects {
  private static final int O_NONBLOCK = 0x800;
  private static final int MSG_PEEK = 0x2;
  private static final int MSG_DONTWAIT = 0x40;
  private static final int MSG_WAITALL = 0x100;
  private static final int MSG_ERRQUEUE = 0x2000;
  private static final int SMALLEST_BUFFER = 4096;
  private static final int IOVEC_BYTES = 16;
  private static final int MOST_IOVECS = 1024;
  private static final Pattern FLAGS = Pattern.compile("flags:\\s+([0-7]+)");

  /** The threads whose last call was interrupted; their next one goes through. */
  private final Set<Integer> justInterrupted = new HashSet<>();

  private final Interruptions interruptions;
  private final Pieces pieces;
  private final Function<SystemCall, Optional<SocketState>> sockets;

  CallEffects(
      Interruptions interruptions,
      Pieces pieces,
      Function<SystemCall, Optional<SocketState>> sockets) {
    this.pieces = pieces;
    this.sockets = sockets;
    this.interruptions = interruptions;
  }

  /** Whether a call is to end with EINTR: it must be one that could, and not follow such an end. */
  boolean mayInterrupt(SystemCall call) {
    return canEndWithEintr(call)
        && !justInterrupted.remove(call.thread().id())
        && justInterrupted.add(call.thread().id());
  }

  boolean canEndWithEintr(SystemCall call) {
    return canBlock(call) && interruptions.canEndWithEintr(call);
  }

  /** An interrupted connect goes on in the background, which leaving it out would not show. */
  private boolean canBlock(SystemCall call) {
    return switch (call.name()) {
      case "accept", "send", "recv" ->
          (flags(call) & (MSG_DONTWAIT | MSG_ERRQUEUE)) == 0 && isBlocking(call) && mustWait(call);
      case "poll" ->
          call.number() == SystemCall.POLL ? (int) call.argument(2) != 0 : isNotZeroTime(call, 2);
      case "select" -> isNotZeroTime(call, 4);
      case "epoll_wait" ->
          call.number() == SystemCall.EPOLL_PWAIT2
              ? isNotZeroTime(call, 3)
              : (int) call.argument(3) != 0;
      default -> false;
    };
  }

  /**
   * A call that has something to take, or room to write, is never interrupted, and a program may
   * know that it has.
   */
  private boolean mustWait(SystemCall call) {
    return sockets
        .apply(call)
        .filter(
            socket ->
                List.of("ESTABLISHED", "LISTEN").contains(socket.state())
                    || socket.protocol().equals("udp"))
        .filter(
            socket ->
                call.name().equals("send")
                    ? socket.sendQueue() > SMALLEST_BUFFER
                    : socket.receiveQueue() == 0)
        .isPresent();
  }

  private static boolean isNotZeroTime(SystemCall call, int argument) {
    long time = call.argument(argument);
    return time == 0
        || call.thread().readLong(time) != 0
        || call.thread().readLong(time + Long.BYTES) != 0;
  }

  private static boolean isBlocking(SystemCall call) {
    Matcher flags =
        FLAGS.matcher(
            ProcFiles.readIfThere("/proc/" + call.thread().pid() + "/fdinfo/" + call.descriptor()));
    return flags.find() && (Long.parseLong(flags.group(1), 8) & O_NONBLOCK) == 0;
  }

  private static long flags(SystemCall call) {
    return switch (call.number()) {
      case SystemCall.SENDTO, SystemCall.RECVFROM, SystemCall.SENDMMSG, SystemCall.RECVMMSG ->
          call.argument(3);
      case SystemCall.SENDMSG, SystemCall.RECVMSG -> call.argument(2);
      default -> 0;
    };
  }

  /**
   * Lets a read or a write of a stream move only so many bytes. After a short one, a program with
   * edge-triggered epoll rightly waits for an event that the kernel would then not send.
   */
  boolean shorten(SystemCall call, int mostBytes) {
    if (!List.of("send", "recv").contains(call.name())
        || (flags(call) & (MSG_WAITALL | MSG_PEEK | MSG_ERRQUEUE)) != 0
        || (!isBlocking(call) && Epoll.isEdgeTriggered(call.thread().pid(), call.descriptor()))
        || staysWhole(call)) {
      return false;
    }
    return switch (call.number()) {
      case SystemCall.READV, SystemCall.WRITEV ->
          shortenVector(
              call,
              call.argument(1),
              (int) call.argument(2),
              mostBytes,
              count -> call.replaceArgument(2, count));
      case SystemCall.SENDMSG, SystemCall.RECVMSG -> shortenMessage(call, mostBytes);
      case SystemCall.RECVMMSG -> (int) call.argument(2) > 0 && shortenMessage(call, mostBytes);
      case SystemCall.SENDMMSG -> {
        boolean cut = (int) call.argument(2) > 0 && shortenMessage(call, mostBytes);
        if (cut) {
          // The kernel sends nothing after a message that went only in part.
          call.replaceArgument(2, 1);
        }
        yield cut;
      }
      case SystemCall.SENDFILE -> shortenCount(call, 3, mostBytes);
      case SystemCall.SPLICE -> shortenCount(call, 4, mostBytes);
      default -> shortenCount(call, 2, mostBytes);
    };
  }

  private long limit(SystemCall call, long asked, int mostBytes) {
    return pieces.limit(call.thread().pid() + call.name() + call.descriptor(), asked, mostBytes);
  }

  private boolean shortenCount(SystemCall call, int argument, int mostBytes) {
    long limit = limit(call, call.argument(argument), mostBytes);
    boolean longer = call.argument(argument) > limit;
    if (longer) {
      call.replaceArgument(argument, limit);
    }
    return longer;
  }

  /** Of several messages, the first. */
  private boolean shortenMessage(SystemCall call, int mostBytes) {
    long vector = call.argument(1) + 2 * Long.BYTES;
    return shortenVector(
        call,
        call.thread().readLong(vector),
        (int) call.thread().readLong(vector + Long.BYTES),
        mostBytes,
        count -> call.replaceWord(vector + Long.BYTES, count));
  }

  private boolean staysWhole(SystemCall call) {
    return call.name().equals("send")
        && (flags(call) & MSG_DONTWAIT) == 0
        && !interruptions.canEndABlockingWriteEarly(call)
        && isBlocking(call);
  }

  private boolean shortenVector(
      SystemCall call, long vector, int count, int mostBytes, IntConsumer setCount) {
    long[] lengthsAt =
        LongStream.range(0, Math.min(count, MOST_IOVECS))
            .map(index -> vector + IOVEC_BYTES * index + Long.BYTES)
            .toArray();
    long[] lengths = LongStream.of(lengthsAt).map(call.thread()::readLong).toArray();
    long room = limit(call, LongStream.of(lengths).sum(), mostBytes);
    for (int index = 0; index < lengths.length; index++) {
      if (lengths[index] > room) {
        setCount.accept(index + 1);
        return call.replaceWord(lengthsAt[index], room);
      }
      room -= lengths[index];
    }
    return false;
  }
}
