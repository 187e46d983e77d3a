package io.github.commskit;

/** What a rank program offers, as its answer to {@code hello} says. */
public enum Capability {
  /** A rendezvous root of the stack's own. The ranks that check in may be stand-ins. */
  ROOT,
  /** Root, join, allGather, barrier and leave, all in the stack's own code. */
  BOOTSTRAP,
  MESSAGES,
  GROUPS,
  ADDRESS,
  DEADLINE,
  ABORT,
  TRANSPORT,
  CHECK,
  COOKIE,
  RAS,
  /** The program names a wire format that the kit knows, so the kit can speak its handshake. */
  WIRE,
  /** A peer's death ends an open request with an error, with no timer. On RDMA: an open write. */
  PEER_LOSS,
  /** Root, join and leave in the stack's own code. {@link #BOOTSTRAP} implies it. */
  JOIN,
  /** {@link #BOOTSTRAP} implies it. */
  BARRIER,
  /** Several numbered communicators in a process; see {@link Communicator}. */
  COMMUNICATORS,
  SPLIT,
  SHRINK,
  /** A join that returns before the other ranks have come. */
  NONBLOCKING,
  /** Work can be queued, and an error that it meets can be asked for. */
  ASYNC_ERROR,
  ALLREDUCE,
  /** Data between two ranks of a communicator. */
  PEER_DATA
}
