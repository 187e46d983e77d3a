package io.github.commskit.internal.runtime;

import java.util.OptionalInt;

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

  /** Says that from now on hardly any job starts, and then alone and with about so many hosts. */
  default void expectOnly(int hosts) {}

  /** Whether the ranks of different jobs share one network and one {@code /tmp}. */
  default boolean sharesHosts() {
    return false;
  }

  /** How many scenarios run at once by default; nothing if that depends on this machine's cores. */
  default OptionalInt usualParallelism() {
    return OptionalInt.empty();
  }

  @Override
  void close();
}
