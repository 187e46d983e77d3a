package io.github.commskit.internal.fault;

/** One thing about a node that faults change. Its value is a text. */
record Setting(Kind kind, String name) {
  enum Kind {
    FILTER,
    QUEUE,
    SYSCTL,
    DEAD_END,
    DEAD_END_ADDRESSES,
    IPV6_ADDRESS,
    NO_IPV4,
    HOSTS_FILE,
    RESOLVER_FILE
  }

  boolean countsPackets() {
    return kind == Kind.FILTER || kind == Kind.QUEUE;
  }
}
