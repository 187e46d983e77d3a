package io.github.commskit;

import java.time.Duration;
import java.util.Map;

/**
 * The container or guest in which a rank runs. A change that the runtime or the machine cannot make
 * ends the scenario as {@code skipped}, with the reason. Changed addresses reach a rank's
 * environment at its next start.
 */
public interface Host {
  /** The IP address that the rank is told to use. */
  String address();

  /** A name by which the other ranks find this host. A pod has none, and gives its address. */
  String name();

  /** A TCP port that nothing here uses, and that no earlier call has given. */
  int unusedPort();

  /** Drops all packets between this host and the others, in both directions, on arrival. */
  PacketFault partitionFrom(Ranks others);

  /** Drops only the RoCE packets between this host and the others; TCP still passes. */
  PacketFault cutRdmaFrom(Ranks others);

  /**
   * Lets only the first packet of each TCP handshake arrive from that rank. Its connects succeed,
   * while this host still awaits their last packet.
   */
  PacketFault holdHandshakesFrom(Rank other);

  /** Drops this share, from 1 to 100, of the packets that arrive here, evenly spread. */
  PacketFault losePackets(int percent);

  /** Limits the rate at which this host sends. */
  PacketFault limitRate(int kilobitsPerSecond);

  /** Delays what this host sends. It needs netem, which guests have. */
  PacketFault delay(Duration delay);

  /** Sets a {@code net.*} sysctl. A name or a value that the kernel does not know is an error. */
  Fault setSysctl(String name, String value);

  /** Adds an interface that leads nowhere, with an address such as {@code 192.0.2.1/24}. */
  Fault addInterface(String name, String addressWithPrefix);

  /** Gives the host an IPv6 address, which {@link #address} then is. */
  Fault useIpv6();

  Fault removeIpv4();

  /** How often a connection has met a full accept queue on this host. */
  long listenOverflows();

  /** The RDMA device's own counters, such as {@code sent_pkts}; empty without a device. */
  Map<String, Long> rdmaCounters();

  /** Drops all DNS traffic, so that a look-up waits for its timeout. */
  default PacketFault silenceResolver() {
    throw new UnsupportedOperationException("only the kit's own hosts can be changed");
  }

  /**
   * Takes away the IPv4 route between this host and the other ranks. It flushes their ARP caches
   * and drops the ARP packets between them. It also drops what their closed TCP sockets still send
   * to each other. {@link PacketFault#packets} counts the requests of either side for the other's
   * address.
   */
  default PacketFault silenceArp() {
    throw new UnsupportedOperationException("only the kit's own hosts can be changed");
  }

  /** Has this host's {@code /etc/hosts} give this address for its own name. */
  default Fault mapOwnName(String address) {
    throw new UnsupportedOperationException("only the kit's own hosts can be changed");
  }
}
