package io.github.commskit;

import java.util.List;
import java.util.OptionalInt;

/**
 * One of a rank's numbered communicators. Number 0 is the job that {@link Rank#beginJoin} joins;
 * the others need {@link Capability#COMMUNICATORS}. Peers are named by their place in the
 * communicator, which after a split or a shrink is not their {@link Rank#index}.
 */
public interface Communicator {
  Rank rank();

  int number();

  JobId root(int size);

  /** Joins under the rank's own index. */
  Call beginJoin(JobId id);

  /** Answers before the others have come; {@link #beginStatus} tells the rest. */
  Call beginNonblockingJoin(JobId id);

  /** The answer has the {@link Call#value values} {@code rank} and {@code size}. */
  Call beginMembers();

  /**
   * The answer has the {@link Call#value value} {@code state}, which is {@code ready} or {@code
   * busy}. Or it is the communicator's asynchronous error.
   */
  Call beginStatus();

  Call beginBarrier();

  /** Ranks of one color form a child, in the order of their keys. One with no color gets none. */
  Call beginSplit(int child, OptionalInt color, int key);

  /**
   * Forms a child without the excluded ranks, which do not call this.
   *
   * @param abort whether to end what this communicator has queued
   */
  Call beginShrink(int child, List<Integer> excluded, boolean abort);

  /** Sums little-endian 32-bit floats over all ranks. */
  Call beginAllReduce(byte[] floats);

  /** Sends and receives at once. An empty peer leaves that part out. */
  Call beginExchange(OptionalInt to, byte[] data, OptionalInt from, int bytes);

  /**
   * Queues a small send or receive, or with neither peer an allReduce, and does not wait for it.
   */
  Call beginEnqueue(OptionalInt to, OptionalInt from);

  Call beginAbort();

  Call beginLeave();
}
