package io.github.commskit.stacks.internal.verbs;

import io.github.commskit.rank.Deadline;
import io.github.commskit.stacks.internal.library.ResourceStack;
import io.github.commskit.stacks.internal.net.FrameChannel;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Deque;
import org.jspecify.annotations.Nullable;

/**
 * Messages of any size, in one direction, through a fixed ring of slots. The writer puts a piece
 * into the reader's next slot, with its length as the immediate value; the reader gives the slot
 * back with an empty write. So the slots are the pool that bounds the requests on both sides.
 */
final class SlotRing {
  private static final int SLOTS = 8;
  private static final int SLOT_BYTES = 32 << 10;
  private static final int LAST_PIECE = 1 << 30;

  /** How often a wait looks at the deadline and at the control connection. */
  private static final int WAKE_MILLIS = 100;

  private final QueuePair pair;
  private final FrameChannel control;

  /** The immediate values of the peer's writes that have not been dealt with. */
  private final Deque<Integer> arrived = new ArrayDeque<>();

  private int unacknowledged;
  private long piecesDone;
  private @Nullable IOException failure;

  SlotRing(Device device, FrameChannel control, ResourceStack owner) throws IOException {
    pair = new QueuePair(device, SLOTS, (long) SLOTS * SLOT_BYTES, owner);
    this.control = control;
  }

  QueuePairInfo details() {
    return pair.details();
  }

  void connect(QueuePairInfo peer) throws IOException {
    pair.connect(peer);
  }

  /** Returns when the peer's device has acknowledged all of it, so a close cannot lose it. */
  void write(byte[] message, Deadline deadline) throws IOException {
    int offset = 0;
    try {
      do {
        while (failure != null || (piecesDone >= SLOTS && arrived.isEmpty())) {
          await(deadline, "the peer to read");
        }
        if (piecesDone >= SLOTS) {
          arrived.remove();
        }
        int bytes = Math.min(SLOT_BYTES, message.length - offset);
        pair.memory.write(slot(), message, offset, bytes);
        offset += bytes;
        post(bytes, offset == message.length ? bytes | LAST_PIECE : bytes, deadline);
      } while (offset < message.length);
      while (unacknowledged > 0) {
        await(deadline, "the peer's device to acknowledge an RDMA write");
      }
    } catch (IOException e) {
      // The peer may hold part of the message, so no other can follow.
      failure = e;
      throw e;
    }
  }

  byte[] read(int maxBytes, Deadline deadline) throws IOException {
    while (arrived.isEmpty()) {
      await(deadline, "a message");
    }
    try {
      return readPieces(maxBytes, deadline);
    } catch (IOException e) {
      arrived.clear();
      failure = e;
      throw e;
    }
  }

  private byte[] readPieces(int maxBytes, Deadline deadline) throws IOException {
    ByteArrayOutputStream message = new ByteArrayOutputStream();
    int piece;
    do {
      while (arrived.isEmpty()) {
        await(deadline, "the rest of a message");
      }
      piece = arrived.remove();
      int bytes = piece & ~LAST_PIECE;
      if (bytes < 0 || bytes > SLOT_BYTES) {
        throw new IOException("the peer announced a piece of " + bytes + " bytes");
      }
      if (bytes > maxBytes - message.size()) {
        throw new IOException("the message is longer than " + maxBytes + " bytes");
      }
      message.writeBytes(pair.memory.getByteArray(slot(), bytes));
      post(0, 0, deadline);
    } while ((piece & LAST_PIECE) == 0);
    return message.toByteArray();
  }

  private long slot() {
    return piecesDone % SLOTS * SLOT_BYTES;
  }

  /** Writes to the current slot and moves on. What came before a failure can still be read. */
  private void post(int bytes, int immediate, Deadline deadline) throws IOException {
    while (failure == null && unacknowledged == SLOTS) {
      collectOrSleep(deadline, "the peer's device to acknowledge an RDMA write");
    }
    if (failure == null) {
      pair.write(slot(), bytes, immediate);
      unacknowledged++;
    }
    piecesDone++;
  }

  private void await(Deadline deadline, String awaited) throws IOException {
    if (failure != null) {
      throw failure;
    }
    collectOrSleep(deadline, awaited);
  }

  private void collectOrSleep(Deadline deadline, String awaited) throws IOException {
    if (collect()) {
      return;
    }
    deadline.check(awaited);
    try {
      // A queue pair hears nothing of a peer's end, but TCP does. Writes in flight settle by
      // themselves, and their acknowledgement may arrive after the peer's close.
      if (unacknowledged == 0) {
        control.poll(0);
      }
    } catch (IOException peerGone) {
      collect();
      failure = peerGone;
      return;
    }
    pair.completions.await((int) Math.min(WAKE_MILLIS, deadline.remainingMillis()));
  }

  /** Takes all completions, and says whether there was one. */
  private boolean collect() {
    boolean any = false;
    try {
      for (; pair.completions.next(); any = true) {
        if (pair.completions.requestId() == QueuePair.WRITE_ID) {
          unacknowledged--;
        } else {
          arrived.add(pair.completions.immediate());
          pair.expectWrite();
        }
      }
      return any;
    } catch (IOException e) {
      failure = e;
      return true;
    }
  }
}
