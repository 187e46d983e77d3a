package io.github.commskit.internal.runtime;

/** A way to run ranks. Thread-safe: several jobs may hold leases at once. */
public interface RankRuntime extends AutoCloseable {
  /** The name in reports. */
  String name();

  /**
   * Gives nodes that no other job has, and starts them if need be.
   *
   * @param rdma whether each must have an RDMA device
   * @throws org.opentest4j.TestAbortedException if this machine cannot give them; the message says
   *     how to change that
   * @throws RuntimeLostException if it will never give any again
   */
  Lease lease(int count, boolean rdma);

  /** Whether the ranks of different jobs share one network and one {@code /tmp}. */
  default boolean sharesHosts() {
    return false;
  }

  /** Whether ranks take this machine's processors. */
  default boolean isLocal() {
    return true;
  }

  @Override
  void close();
}
