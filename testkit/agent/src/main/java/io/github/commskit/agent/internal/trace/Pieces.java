package io.github.commskit.agent.internal.trace;

import java.util.HashMap;
import java.util.Map;

/** Follows buffers that move in pieces, to let those that take too many go on in halves. */
final class Pieces {
  private final int most;
  private final Map<String, Buffer> buffers = new HashMap<>();

  private record Buffer(long rest, int pieces) {}

  Pieces(int most) {
    this.most = most;
  }

  /** The most bytes that a call may move. One that asks for more than the last has a new buffer. */
  long limit(String stream, long asked, int mostBytes) {
    Buffer last = buffers.get(stream);
    int pieces =
        last == null || asked > last.rest() ? 0 : last.pieces() + (asked < last.rest() ? 1 : 0);
    buffers.put(stream, new Buffer(asked, pieces));
    return pieces < most ? mostBytes : Math.max(mostBytes, asked / 2);
  }
}
