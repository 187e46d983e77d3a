package io.github.commskit.stacks.internal.ofi;

import io.github.commskit.stacks.internal.library.NativeBuffer;
import io.github.commskit.stacks.internal.library.ResourceStack;
import java.io.Closeable;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/**
 * The sends and receives of one endpoint. The provider may use a posted request's memory until it
 * completes or the endpoint closes, so one that is given up returns to the pool only then.
 */
final class RequestPool implements Closeable {
  static final int CAPACITY = 256;

  /** The size of {@code struct fi_context2}, which belongs to the provider. */
  private static final int CONTEXT_BYTES = 64;

  private final NativeBuffer contexts = new NativeBuffer((long) CAPACITY * CONTEXT_BYTES);
  private final @Nullable Request[] taken = new Request[CAPACITY];

  /** The request takes over the buffer. */
  Request take(NativeBuffer buffer) throws IOException {
    for (int slot = 0; slot < CAPACITY; slot++) {
      if (taken[slot] == null) {
        Request request = new Request(slot, buffer);
        taken[slot] = request;
        return request;
      }
    }
    buffer.close();
    throw new IOException("all " + CAPACITY + " requests are in use");
  }

  /** Records a completion. A failure that belongs to no request, such as a stray's, is dropped. */
  void complete(long context, long bytes, int error) throws IOException {
    long slot = Math.floorDiv(context - contexts.address(), CONTEXT_BYTES);
    Request request = slot >= 0 && slot < CAPACITY ? taken[(int) slot] : null;
    if (request != null) {
      request.inFlight = false;
      request.bytes = bytes;
      request.error = error;
      if (request.released) {
        request.release();
      }
    }
  }

  /** Call once the endpoint is closed. */
  @Override
  public void close() throws IOException {
    try (ResourceStack all = new ResourceStack()) {
      all.own(contexts);
      for (Request request : taken) {
        if (request != null) {
          all.own(request.parts);
        }
      }
    }
  }

  /** One send or receive. */
  final class Request {
    /** The buffer, and its registration if it has one. */
    final ResourceStack parts = new ResourceStack();

    final NativeBuffer buffer;
    long descriptor;
    boolean posted;
    boolean inFlight;
    boolean released;
    long bytes;
    int error;

    private final int slot;

    private Request(int slot, NativeBuffer buffer) {
      this.slot = slot;
      this.buffer = parts.own(buffer);
    }

    long context() {
      return contexts.address() + (long) slot * CONTEXT_BYTES;
    }

    void release() throws IOException {
      released = true;
      if (!inFlight) {
        taken[slot] = null;
        parts.close();
      }
    }
  }
}
