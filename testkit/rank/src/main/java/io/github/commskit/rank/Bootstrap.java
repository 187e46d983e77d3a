package io.github.commskit.rank;

import java.util.List;

/**
 * How a stack's ranks find each other. One job runs at a time, and {@link #leave} ends it. The
 * optional methods are called only under the {@link Capability} that names them.
 */
public interface Bootstrap {
  /** Makes a job's id, in the process that will be rank 0. The root may start now or in join. */
  byte[] root(int size, Deadline deadline) throws Exception;

  /** Returns when this rank can take part. */
  void join(byte[] id, int rank, int size, Deadline deadline) throws Exception;

  /** Returns all ranks' slices, which are of equal size, in rank order. */
  byte[] allGather(byte[] slice, Deadline deadline) throws Exception;

  /** Returns when all ranks have entered. */
  void barrier(Deadline deadline) throws Exception;

  /** Releases the job and its root. Valid in any state; another job can follow. */
  void leave(Deadline deadline) throws Exception;

  /** Like {@link #root}, at {@code HOST:PORT} or {@code [IPV6]:PORT}. */
  default byte[] rootAt(String address, int size, Deadline deadline) throws Exception {
    throw new UnsupportedOperationException("this stack does not implement rootAt");
  }

  /** Like {@link #join}. The root may not be listening yet. */
  default void joinAt(String address, int rank, int size, Deadline deadline) throws Exception {
    throw new UnsupportedOperationException("this stack does not implement joinAt");
  }

  /** Like {@link #allGather}, among the listed ranks, which include this one. */
  default byte[] groupAllGather(List<Integer> ranks, byte[] slice, Deadline deadline)
      throws Exception {
    throw new UnsupportedOperationException("this stack does not implement groupAllGather");
  }

  /** Like {@link #barrier}, among the listed ranks, which include this one. */
  default void groupBarrier(List<Integer> ranks, Deadline deadline) throws Exception {
    throw new UnsupportedOperationException("this stack does not implement groupBarrier");
  }

  /** Up to 4 KiB, this must not wait for the receiver. */
  default void send(int peer, int tag, byte[] data, Deadline deadline) throws Exception {
    throw new UnsupportedOperationException("this stack does not implement send");
  }

  /** Returns the oldest message with this peer and tag. A longer one than asked for is an error. */
  default byte[] receive(int peer, int tag, int bytes, Deadline deadline) throws Exception {
    throw new UnsupportedOperationException("this stack does not implement receive");
  }

  /**
   * Marks the job as aborted; only {@link #leave} follows. A call that was running has ended by
   * now: it learns of the abort from its {@link Deadline}.
   */
  default void abort() throws Exception {}
}
