package io.github.commskit.rank;

import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;

/**
 * One job of a process that may be in several. Only {@link #root}, {@link #join} and {@link #leave}
 * must be written; each other method is called only under the {@link Capability} that names it. All
 * calls come from one thread, so an abort of one communicator waits for a call on another.
 */
public interface Communicator extends Bootstrap {
  /** Under {@link Capability#BOOTSTRAP}. */
  @Override
  default byte[] allGather(byte[] slice, Deadline deadline) throws Exception {
    throw new UnsupportedOperationException("this stack does not implement allGather");
  }

  @Override
  default void barrier(Deadline deadline) throws Exception {
    throw new UnsupportedOperationException("this stack does not implement barrier");
  }

  /** This rank's place, by which the other methods name peers. */
  default int rank() throws Exception {
    throw new UnsupportedOperationException("this stack does not implement rank");
  }

  default int size() throws Exception {
    throw new UnsupportedOperationException("this stack does not implement size");
  }

  /** Like {@link #join}, but returns before the others have come. */
  default void beginJoin(byte[] id, int rank, int size) throws Exception {
    throw new UnsupportedOperationException("this stack does not implement beginJoin");
  }

  /**
   * Says whether the join is done, without waiting. Throws the asynchronous error, if there is one.
   */
  default boolean isReady() throws Exception {
    throw new UnsupportedOperationException("this stack does not implement isReady");
  }

  /**
   * Ranks of one color form a child, in the order of their keys and then of their places. One with
   * no color gets none. After an exception, nothing of the child may be left.
   */
  default Optional<Communicator> split(OptionalInt color, int key, Deadline deadline)
      throws Exception {
    throw new UnsupportedOperationException("this stack does not implement split");
  }

  /**
   * Forms a child without the excluded ranks, which may be dead.
   *
   * @param abort whether to end what this communicator has queued
   */
  default Communicator shrink(List<Integer> excluded, boolean abort, Deadline deadline)
      throws Exception {
    throw new UnsupportedOperationException("this stack does not implement shrink");
  }

  /** Returns the sums over all ranks. */
  default float[] allReduce(float[] values, Deadline deadline) throws Exception {
    throw new UnsupportedOperationException("this stack does not implement allReduce");
  }

  /**
   * Sends and receives at once, and returns what it has received. An empty peer leaves that part
   * out.
   */
  default byte[] exchange(
      OptionalInt to, byte[] data, OptionalInt from, int bytes, Deadline deadline)
      throws Exception {
    throw new UnsupportedOperationException("this stack does not implement exchange");
  }

  /**
   * Queues a small send or receive, or with neither peer an allReduce, and does not wait for it.
   */
  default void enqueue(OptionalInt to, OptionalInt from, Deadline deadline) throws Exception {
    throw new UnsupportedOperationException("this stack does not implement enqueue");
  }
}
