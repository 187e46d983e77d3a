package io.github.commskit;

import java.time.Duration;
import java.util.List;

/** Some ranks, in order, that act together. Methods without {@code begin} wait for all of them. */
public interface Ranks extends Iterable<Rank> {
  List<Rank> list();

  Ranks without(Rank rank);

  /** The same ranks, with another timeout for the requests made through the result. */
  Ranks within(Duration timeout);

  /** The same ranks as a subset of a larger job: their collectives name their members. */
  Ranks asGroup();

  List<Call> beginJoin(JobId id);

  void join(JobId id);

  /** Gathers seeded slices of this size, entering in a seeded order, and checks every result. */
  void allGather(int sliceBytes);

  List<Call> beginBarrier();

  void barrier();

  void leave();

  /** Starts a check that these ranks leak nothing. */
  LeakCheck leaks();
}
