package io.github.commskit.stacks.internal.bootstrap;

import io.github.commskit.rank.Deadline;
import io.github.commskit.stacks.internal.net.BackgroundTask;
import io.github.commskit.stacks.internal.net.Dialer;
import io.github.commskit.stacks.internal.net.Link;
import io.github.commskit.wire.nccl.WireFormatException;
import io.github.commskit.wire.protocol.LineSplitter;
import java.io.IOException;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** An allGather around a ring. It sends and receives at once, so large slices cannot deadlock. */
final class Ring implements BackgroundTask {
  /** Where the predecessor's connection turns up. */
  interface Source {
    @Nullable Link poll();
  }

  private final JobResources scope;
  private final Group group;
  private final boolean bothWays;
  private final Dialer toSuccessor;
  private final Source fromPredecessor;
  private @Nullable Link predecessor;

  Ring(
      JobResources scope,
      Group group,
      boolean bothWays,
      Dialer toSuccessor,
      Source fromPredecessor) {
    this.scope = scope;
    this.group = group;
    this.bothWays = bothWays;
    this.toSuccessor = toSuccessor;
    this.fromPredecessor = fromPredecessor;
  }

  byte[] allGather(byte[] slice, Deadline deadline) throws IOException {
    int size = group.size();
    if ((long) size * slice.length > LineSplitter.MAX_DATA_BYTES) {
      throw new IOException(
          size
              + " slices of "
              + slice.length
              + " bytes exceed the "
              + LineSplitter.MAX_DATA_BYTES
              + " that an answer can hold");
    }
    byte[] all = new byte[size * slice.length];
    System.arraycopy(slice, 0, all, group.place() * slice.length, slice.length);
    Link next = awaitSuccessor(deadline);
    int steps = bothWays ? size / 2 : size - 1;
    for (int step = 0; step < steps; step++) {
      Side forward = new Side(next, group.rankAt(1), all, slice.length);
      forward.send(group.placeAt(-step));
      // A predecessor is known by its first frame, so every rank sends before it waits for one.
      Side backward = new Side(awaitPredecessor(deadline), group.rankAt(-1), all, slice.length);
      backward.expect(group.placeAt(-step - 1));
      if (bothWays && 2 * (step + 1) < size) {
        backward.send(group.placeAt(step));
        forward.expect(group.placeAt(step + 1));
      }
      awaitBoth(forward, backward, deadline);
    }
    return all;
  }

  /**
   * Waits until the successor has closed its end. The connection of the next ring could otherwise
   * overtake this one in its listener, and be taken for it.
   */
  void finish(Deadline deadline) throws IOException {
    awaitPredecessor(deadline).shutDownAndClose();
    Link next = awaitSuccessor(deadline);
    while (isOpen(next)) {
      scope.await(deadline, "rank " + group.rankAt(1) + " to leave the ring");
    }
  }

  private static boolean isOpen(Link link) {
    try {
      return !link.fill(ByteBuffer.allocate(1));
    } catch (IOException closed) {
      return false;
    }
  }

  private void awaitBoth(Side forward, Side backward, Deadline deadline) throws IOException {
    while (true) {
      boolean forwardDone = forward.advance();
      boolean backwardDone = backward.advance();
      if (forwardDone && backwardDone) {
        return;
      }
      scope.await(deadline, "rank " + (backwardDone ? forward : backward).rank + " on the ring");
    }
  }

  private Link awaitSuccessor(Deadline deadline) throws IOException {
    Link link = toSuccessor.link();
    while (link == null) {
      scope.await(
          deadline, "a connection to rank " + group.rankAt(1) + " at " + toSuccessor.describe());
      link = toSuccessor.link();
    }
    return link;
  }

  private Link awaitPredecessor(Deadline deadline) throws IOException {
    while (predecessor == null) {
      predecessor = fromPredecessor.poll();
      if (predecessor == null) {
        scope.await(deadline, "rank " + group.rankAt(-1) + " to connect to the ring");
      }
    }
    return predecessor;
  }

  @Override
  public void check() throws IOException {
    toSuccessor.check();
  }

  @Override
  public void close() {
    toSuccessor.close();
    if (predecessor != null) {
      predecessor.shutDownAndClose();
    }
  }

  /** One step's traffic with one neighbour. */
  private static final class Side {
    private final Link link;
    private final int rank;
    private final byte[] all;
    private final int sliceBytes;
    private int expectedPlace = -1;

    Side(Link link, int rank, byte[] all, int sliceBytes) {
      this.link = link;
      this.rank = rank;
      this.all = all;
      this.sliceBytes = sliceBytes;
    }

    void send(int place) {
      link.sendFrame(all, place * sliceBytes, sliceBytes);
    }

    void expect(int place) {
      expectedPlace = place;
    }

    boolean advance() throws IOException {
      try {
        byte[] slice = expectedPlace < 0 ? null : link.pollFrame(sliceBytes);
        if (slice != null) {
          if (slice.length != sliceBytes) {
            throw new WireFormatException(
                "its slice has " + slice.length + " bytes and this rank's " + sliceBytes);
          }
          System.arraycopy(slice, 0, all, expectedPlace * sliceBytes, sliceBytes);
          expectedPlace = -1;
        }
        return link.isFlushed() && expectedPlace < 0;
      } catch (IOException e) {
        throw new IOException("the ring broke at rank " + rank + ": " + e.getMessage(), e);
      }
    }
  }
}
