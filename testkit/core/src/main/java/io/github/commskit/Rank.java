package io.github.commskit;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * One rank. A method that starts with {@code begin} sends a request and returns at once: that is
 * how a scenario holds some ranks at a step while others wait for them. A rank has one request open
 * at a time, apart from an abort.
 */
public interface Rank {
  int index();

  /** The same rank, with another timeout for the requests made through the result. */
  Rank within(Duration timeout);

  /** Makes the id of a job of all ranks. */
  JobId root();

  JobId root(int size);

  /** Gives nothing if the stack answers with an error. */
  Optional<JobId> tryRoot(int size);

  /** Starts the root of a job made by {@link JobId#at}. */
  Call beginRoot(JobId atAddress);

  /** Joins under this rank's own index. */
  Call beginJoin(JobId id);

  Call beginJoin(JobId id, int asRank);

  Call beginAllGather(byte[] slice);

  Call beginAllGather(byte[] slice, List<Integer> group);

  Call beginBarrier();

  Call beginBarrier(List<Integer> group);

  Call beginSend(int peer, int tag, byte[] data);

  Call beginReceive(int peer, int tag, int bytes);

  Call beginAbort();

  Call beginLeave();

  /** Opens a listener of the scenario's transport. */
  Listener listen();

  /** Gives nothing if the stack answers with an error. */
  Optional<Listener> tryListen();

  /** Sets a number aside for a connection to this handle; nothing is sent yet. */
  Connection connectionTo(byte[] handle);

  /** Asks the stack's own validation about a handle. */
  Call beginCheck(byte[] handle);

  /** Sends any request, such as one with a verb that only your own program knows. */
  Call beginRequest(String verb, Map<String, String> fields);

  /** The TCP ports on which the rank's processes listen now, as the kernel shows them. */
  List<Port> listeners();

  RankProcess process();

  Host host();

  /**
   * Prepares a command on this rank's host; {@link Program#start} runs it. It has the variables of
   * a rank program. Where no rank program has started, {@link #process}, {@link #listeners} and
   * leak checks are about the rank's latest command.
   */
  default Program command(String... words) {
    throw new UnsupportedOperationException("only the kit's own ranks can run commands");
  }

  /** One of its communicators, from 0 to 15. Nothing is sent yet. */
  default Communicator communicator(int number) {
    throw new UnsupportedOperationException("only the kit's own ranks have communicators");
  }
}
