package io.github.commskit.agent.internal.trace;

import java.util.HashMap;
import java.util.Map;

/** Follows buffers that move in pieces, to let those that take too many go on in halves. */
final class Pieces {
  private final int most;
  private final Map<String, Buffer> buffers = new HashMap<>();

  /** The last call on a stream. {@code half} is what it was allowed, or 0 if only a small piece. */
  private record Buffer(long rest, int pieces, long half) {
    /**
     * A call that asks for more than the last has a new buffer. One that got less than its half had
     * all that was sent, so a new message follows.
     */
    int piecesAt(long asked) {
      long moved = rest - asked;
      if (moved == 0) {
        return pieces;
      }
      return moved < half ? 0 : pieces + 1;
    }
  }

  Pieces(int most) {
    this.most = most;
  }

  /** The most bytes that a call may move. */
  long limit(String stream, long asked, int mostBytes) {
    Buffer last = buffers.get(stream);
    int pieces = last == null ? 0 : last.piecesAt(asked);
    long half = pieces < most ? 0 : asked / 2;
    buffers.put(stream, new Buffer(asked, pieces, half));
    return Math.max(mostBytes, half);
  }
}
