package io.github.commskit.internal.fault;

import io.github.commskit.internal.Hashes;
import io.github.commskit.internal.Text;
import io.github.commskit.internal.fault.Setting.Kind;
import io.github.commskit.internal.node.NodeNetwork;
import java.nio.charset.StandardCharsets;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Derives a host's settings from its faults, and touches nothing. Of two rates, delays or losses
 * the worse holds, and of two other values the later.
 *
 * @param networks those of the job's hosts, by rank
 * @param names what the kit has set up in {@code /etc/hosts}
 * @param faults the earliest first
 */
record HostState(
    int rank,
    String hostName,
    List<NodeNetwork> networks,
    Map<String, String> names,
    List<HostFault> faults) {
  /** A fault's words for the timeline, and the settings that it asks for, in their order. */
  record Meaning(String words, Map<Setting, String> settings) {
    Meaning(String words) {
      this(words, new LinkedHashMap<>());
    }

    Meaning set(Kind kind, String name, String value) {
      settings.put(new Setting(kind, name), value);
      return this;
    }

    Meaning filter(String family, String hook, String name, Stream<String> rules) {
      String table = "comms" + Hashes.hex(8, List.of(name.getBytes(StandardCharsets.UTF_8)));
      String head = "type filter hook " + hook + " priority 0;\n";
      return set(Kind.FILTER, family + " " + table, head + rules.collect(Collectors.joining("\n")));
    }

    /**
     * On the input hook: a drop on the way out is an error to the sender, and no silence. IPv6
     * still finds its neighbours, as IPv4 does by ARP.
     */
    Meaning drop(String name, Stream<String> matches) {
      String neighbours = "icmpv6 type { nd-neighbor-solicit, nd-neighbor-advert } accept";
      Stream<String> drops = matches.map(match -> match + " counter drop");
      return filter("inet", "input", name, Stream.concat(Stream.of(neighbours), drops));
    }
  }

  /** In the order in which they can be applied. */
  Map<Setting, String> settings() {
    Map<Setting, String> all = new LinkedHashMap<>();
    if (!names.isEmpty()) {
      all.put(new Setting(Kind.HOSTS_FILE, ""), hostsFile(Map.of()));
    }
    faults.forEach(fault -> all.putAll(meaningOf(fault).settings()));
    // The kernel itself takes the address away when a later sysctl switches IPv6 off.
    if (!"0".equals(all.get(new Setting(Kind.SYSCTL, ipv6Sysctl("disable_ipv6"))))) {
      all.keySet().removeIf(setting -> setting.kind() == Kind.IPV6_ADDRESS);
    }
    return all;
  }

  /** The address that the host's ranks are to use. */
  String address() {
    return faults.contains(new HostFault.Ipv6()) ? ipv6Of(network()) : network().address();
  }

  /** For one of its faults. Skips the scenario if the host cannot have it. */
  Meaning meaningOf(HostFault fault) {
    if (fault instanceof HostFault.Ipv6) {
      return ipv6();
    }
    String device = network().changeable().interfaceName();
    if (fault instanceof HostFault.Cut cut) {
      return cut(cut);
    } else if (fault instanceof HostFault.Loss loss) {
      // Counting rather than chance, so that a run can be repeated and a loss is sure.
      int most = all(HostFault.Loss.class).mapToInt(HostFault.Loss::percent).max().orElseThrow();
      Stream<String> lost =
          IntStream.range(0, most).mapToObj(nth -> "" + (nth * 100 / most + 7) % 100);
      return new Meaning("loses " + loss.percent() + "% of packets")
          .drop("loss", Stream.of("iifname \"" + device + "\" numgen inc mod 100 " + setOf(lost)));
    } else if (fault instanceof HostFault.Rate rate) {
      return new Meaning("sends " + rate.kilobits() + " kbit/s").set(Kind.QUEUE, device, queue());
    } else if (fault instanceof HostFault.Delay delay) {
      return new Meaning("sends " + delay.millis() + " ms late").set(Kind.QUEUE, device, queue());
    } else if (fault instanceof HostFault.SilentResolver) {
      // An engine answers on its own loopback address, and moves that to a port of its choice. A
      // name server to which there is no route would fail a look-up at once, and not let it wait.
      String port = "meta l4proto { tcp, udp } th ";
      return new Meaning("no answer from the resolver")
          .drop("DNS", Stream.of("ip daddr 127.0.0.11", port + "dport 53", port + "sport 53"))
          .set(Kind.RESOLVER_FILE, "", "nameserver 127.0.0.1\n");
    } else if (fault instanceof HostFault.OwnName own) {
      return new Meaning("its own name has the address " + own.address())
          .set(Kind.HOSTS_FILE, "", hostsFile(Map.of(hostName, own.address())));
    }
    network().onTheKitsLink();
    if (fault instanceof HostFault.SilentArp silent) {
      return silentArp(silent.peers());
    } else if (fault instanceof HostFault.Sysctl sysctl) {
      return new Meaning(sysctl.name() + "=" + sysctl.value())
          .set(Kind.SYSCTL, sysctl.name(), sysctl.value());
    } else if (fault instanceof HostFault.ExtraInterface extra) {
      Stream<String> addresses =
          all(HostFault.ExtraInterface.class)
              .filter(other -> other.name().equals(extra.name()))
              .map(HostFault.ExtraInterface::address);
      return new Meaning("interface " + extra.name() + " with " + extra.address())
          .set(Kind.DEAD_END, extra.name(), "")
          .set(Kind.DEAD_END_ADDRESSES, extra.name(), addresses.collect(Collectors.joining("\n")));
    } else if (fault instanceof HostFault.NoIpv4) {
      return new Meaning("no IPv4 address").set(Kind.NO_IPV4, device, "");
    }
    throw new IllegalStateException(fault + " has no meaning");
  }

  private <T extends HostFault> Stream<T> all(Class<T> kind) {
    return faults.stream().filter(kind::isInstance).map(kind::cast);
  }

  /** A peer is known by its IPv6 address too, which it may get later. */
  private Meaning cut(HostFault.Cut cut) {
    String words = cut.traffic().words + Text.ranks(cut.peers());
    return new Meaning(words)
        .drop(
            words,
            cut.peers().stream()
                .map(networks::get)
                .flatMap(peer -> Stream.of(peer.address(), peer.isAClusters() ? "" : ipv6Of(peer)))
                .filter(address -> !address.isEmpty())
                .map(address -> (address.contains(":") ? "ip6 saddr " : "ip saddr ") + address)
                .map(from -> from + " " + cut.traffic().match));
  }

  /** One discipline on each line, the root first. */
  private String queue() {
    Optional<Long> delay =
        all(HostFault.Delay.class).map(HostFault.Delay::millis).reduce(Math::max);
    Optional<Integer> rate =
        all(HostFault.Rate.class).map(HostFault.Rate::kilobits).reduce(Math::min);
    return delay.map("netem delay %sms\n"::formatted).orElse("")
        + rate.map("tbf rate %skbit burst 16kb latency 200ms\n"::formatted).orElse("");
  }

  private String hostsFile(Map<String, String> changed) {
    Map<String, String> all = new LinkedHashMap<>(names);
    all.putAll(changed);
    return all.keySet().stream()
        .map(name -> all.get(name) + " " + name + "\n")
        .collect(Collectors.joining());
  }

  /**
   * It counts only the requests for this host, since those for any other arrive here too. Closed
   * TCP sockets, which have no user id, are silenced: those of an earlier scenario would ask too.
   */
  private Meaning silentArp(List<Integer> peers) {
    String set = setOf(peers.stream().map(peer -> networks.get(peer).address()));
    String from = "arp saddr ip " + set;
    String request = from + " arp operation request arp daddr ip " + network().address();
    String to = "ip daddr " + set + " meta l4proto tcp";
    return peers.isEmpty()
        ? new Meaning("has no peer to drop ARP from")
        : new Meaning("drops ARP from " + Text.ranks(peers))
            .filter("arp", "input", from, Stream.of(request + " counter", from + " drop"))
            .filter(
                "inet",
                "output",
                to,
                Stream.of(to + " meta skuid >= 0 accept", to + " counter drop"));
  }

  private static String setOf(Stream<String> elements) {
    return elements.collect(Collectors.joining(", ", "{ ", " }"));
  }

  /**
   * No link-local address: it would be unusable for its first second, and a stack might pick it.
   */
  private Meaning ipv6() {
    Meaning meaning = new Meaning("address " + ipv6Of(network()));
    return network().shared()
        ? meaning
        : meaning
            .set(Kind.SYSCTL, ipv6Sysctl("addr_gen_mode"), "1")
            .set(Kind.SYSCTL, "net.ipv6.conf.lo.disable_ipv6", "0")
            .set(Kind.SYSCTL, ipv6Sysctl("disable_ipv6"), "0")
            .set(Kind.IPV6_ADDRESS, network().interfaceName(), ipv6Of(network()) + "/64");
  }

  private String ipv6Sysctl(String name) {
    return "net.ipv6.conf." + network().interfaceName() + "." + name;
  }

  /** A private address that ends in the node's IPv4 address. */
  private static String ipv6Of(NodeNetwork network) {
    if (network.shared()) {
      return "::1";
    }
    String[] octets = network.onTheKitsLink().address().split("\\.", -1);
    return "fd63:6f6d:6d73::"
        + Integer.toHexString(Integer.parseInt(octets[2]) << 8 | Integer.parseInt(octets[3]));
  }

  private NodeNetwork network() {
    return networks.get(rank);
  }
}
