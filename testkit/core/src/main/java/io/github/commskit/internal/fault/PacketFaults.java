package io.github.commskit.internal.fault;

import io.github.commskit.Fault;
import io.github.commskit.PacketFault;
import io.github.commskit.internal.node.NodeNetwork;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Filters and queueing disciplines on one node's interface. */
public record PacketFaults(int rank, NodeNetwork network, Faults faults) {
  private static final Pattern FILTER_COUNT = Pattern.compile("counter packets (\\d+)");
  private static final Pattern QUEUE_COUNT = Pattern.compile("Sent \\d+ bytes (\\d+) pkt");

  private record Counted(Fault fault, LongSupplier counter) implements PacketFault {
    @Override
    public long packets() {
      return counter.getAsLong();
    }

    @Override
    public void undo() {
      fault.undo();
    }
  }

  public static PacketFault together(List<PacketFault> parts) {
    return new Counted(
        () -> parts.forEach(Fault::undo),
        () -> parts.stream().mapToLong(PacketFault::packets).sum());
  }

  /** The same fault, whose undoing undoes another too. */
  public static PacketFault with(PacketFault counted, Fault other) {
    return together(List.of(counted, new Counted(other, () -> 0)));
  }

  /** Drops what arrives from these addresses and also meets the further nft match, if any. */
  public PacketFault dropFrom(List<String> addresses, String match) {
    return drop(
        "cut off from " + String.join(", ", addresses) + " " + match,
        addresses.stream()
            .map(
                address ->
                    (address.contains(":") ? "ip6" : "ip") + " saddr " + address + " " + match)
            .toList());
  }

  /** Counting rather than chance, so that a run can be repeated and a loss is sure. */
  public PacketFault lose(int percent) {
    if (percent < 1 || percent > 100) {
      throw new IllegalArgumentException("a loss is from 1 to 100 percent, not " + percent);
    }
    String lost =
        IntStream.range(0, percent)
            .mapToObj(index -> String.valueOf((index * 100 / percent + 7) % 100))
            .collect(Collectors.joining(", "));
    return drop(
        "loses " + percent + "% of packets",
        List.of("iifname \"" + network.interfaceName() + "\" numgen inc mod 100 { " + lost + " }"));
  }

  /** An engine answers on its own loopback address, and moves that to a port of its choice. */
  public PacketFault silenceResolver() {
    return drop(
        "no answer from the resolver",
        List.of(
            "ip daddr 127.0.0.11",
            "meta l4proto { tcp, udp } th dport 53",
            "meta l4proto { tcp, udp } th sport 53"));
  }

  /** Counts only the requests for this node, since those for any other arrive here too. */
  public PacketFault dropArpFrom(List<String> addresses) {
    String senders = String.join(", ", addresses);
    String match = "arp saddr ip { " + senders + " }";
    return filter(
        "arp",
        "input",
        "drops ARP from " + senders,
        List.of(
            match + " arp operation request arp daddr ip " + network.address() + " counter",
            match + " drop"));
  }

  /** Drops what closed TCP sockets still send there. Only an open socket has a user id. */
  public PacketFault silenceClosedSockets(List<String> addresses) {
    String receivers = String.join(", ", addresses);
    String match = "ip daddr { " + receivers + " } meta l4proto tcp";
    return filter(
        "inet",
        "output",
        "closed sockets send nothing to " + receivers,
        List.of(match + " meta skuid >= 0 accept", match + " counter drop"));
  }

  /** On the input hook: a drop on the way out is an error to the sender, and no silence. */
  private PacketFault drop(String what, List<String> matches) {
    return filter(
        "inet", "input", what, matches.stream().map(match -> match + " counter drop").toList());
  }

  private PacketFault filter(String family, String hook, String what, List<String> rules) {
    String table = "comms" + network.uniqueNumber();
    network.runWithInput(
        "table %s %s {\nchain faults {\ntype filter hook %s priority 0;\n%s\n}\n}\n"
            .formatted(family, table, hook, String.join("\n", rules)),
        "nft",
        "-f",
        "-");
    return counted(
        what.strip(),
        () -> network.run("nft", "delete", "table", family, table),
        () -> network.run("nft", "list", "table", family, table),
        FILTER_COUNT);
  }

  public PacketFault limitRate(int kilobitsPerSecond) {
    return queue("tbf rate " + kilobitsPerSecond + "kbit burst 16kb latency 200ms");
  }

  public PacketFault delay(Duration delay) {
    return queue("netem delay " + delay.toMillis() + "ms");
  }

  private PacketFault queue(String discipline) {
    String device = network.interfaceName();
    network.run(("tc qdisc add dev " + device + " root " + discipline).split(" ", -1));
    return counted(
        discipline,
        () -> network.run("tc", "qdisc", "del", "dev", device, "root"),
        () -> network.run("tc", "-s", "qdisc", "show", "dev", device, "root"),
        QUEUE_COUNT);
  }

  /** Keeps the last count, because the kernel's goes with the rule. */
  private PacketFault counted(
      String what, Runnable removal, Supplier<String> listing, Pattern count) {
    LongSupplier live =
        () ->
            count
                .matcher(listing.get())
                .results()
                .mapToLong(found -> Long.parseLong(found.group(1)))
                .sum();
    AtomicLong last = new AtomicLong(-1);
    Fault fault =
        faults.recordOnPackets(
            rank,
            what,
            () -> {
              try {
                last.set(live.getAsLong());
              } finally {
                removal.run();
              }
            });
    Faults.confirm(
        count.matcher(listing.get()).find(), what + " is not in force on " + network.address());
    return new Counted(fault, () -> last.get() < 0 ? live.getAsLong() : last.get());
  }
}
