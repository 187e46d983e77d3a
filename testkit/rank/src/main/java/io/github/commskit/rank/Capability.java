package io.github.commskit.rank;

/** A promise that a stack makes in its answer to {@code hello}. */
public enum Capability {
  /** Implied by {@link RankStack#withBootstrap}. */
  BOOTSTRAP,
  /** Only the root is the stack's own code. */
  ROOT,
  /** {@link Bootstrap#send} and {@link Bootstrap#receive} work. */
  MESSAGES,
  /** Collectives work on a subset of the ranks. */
  GROUPS,
  /** {@link Bootstrap#rootAt} and {@link Bootstrap#joinAt} work. */
  ADDRESS,
  /** Every call fails once its {@link Deadline} has passed. */
  DEADLINE,
  /** Every call ends soon after its {@link Deadline} is aborted. */
  ABORT,
  /** Implied by {@link RankStack#withTransport}. */
  TRANSPORT,
  /** {@link Transport#check} works. */
  CHECK,
  /** The transport honours {@code NCCL_SOCKET_MAGIC}. */
  COOKIE,
  /**
   * The transport refuses a peer with other {@code COMMS_DATA_RAILS} or {@code
   * COMMS_CONTROL_RAILS}.
   */
  RAILS,
  /** Each joined rank runs NCCL's RAS service. */
  RAS,
  /** A peer's death ends an open request with an error, with no timer. On RDMA: an open write. */
  PEER_LOSS,
  /**
   * The stack cannot cancel a request. At a deadline the program only stops polling, so what a
   * pending connect holds stays.
   */
  POLLED,
  /** {@link Connection#writeBatch} and {@link Connection#readBatch} work. */
  BATCH,
  /** Batches take tags. */
  TAGS,
  /** {@link Connection#readBatch} can flush. */
  FLUSH,
  /** {@link Transport#shutDown} works. */
  FINALIZE,
  /**
   * A known limit: the stack counts on small reads and writes being whole, so none is cut short.
   */
  WHOLE_IO,
  /** Implied by {@link RankStack#withCommunicators}. */
  JOIN,
  /** {@link Communicator#barrier} works. */
  BARRIER,
  /**
   * A process can have several communicators, and {@link Communicator#rank} and {@link
   * Communicator#size} work.
   */
  COMMUNICATORS,
  /** {@link Communicator#split} works. */
  SPLIT,
  /** {@link Communicator#shrink} works. */
  SHRINK,
  /** {@link Communicator#beginJoin} and {@link Communicator#isReady} work. */
  NONBLOCKING,
  /** {@link Communicator#enqueue} works, and {@link Communicator#isReady} tells of its errors. */
  ASYNC_ERROR,
  /** {@link Communicator#allReduce} works. */
  ALLREDUCE,
  /** {@link Communicator#exchange} works. */
  PEER_DATA,
  /** A known limit: the ranks of a host must leave each communicator together. */
  COLLECTIVE_LEAVE
}
