package io.github.commskit.stacks.internal.ras;

import io.github.commskit.wire.nccl.Addresses;
import io.github.commskit.wire.ras.CommunicatorReport;
import io.github.commskit.wire.ras.CommunicatorReport.Member;
import io.github.commskit.wire.ras.PeerRecord;
import java.net.InetSocketAddress;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The status report for people, under the headings that NCCL's has. */
final class StatusText {
  private final Membership members;
  private final QueryResult result;
  private final StringBuilder text = new StringBuilder();

  private StatusText(Membership members, QueryResult result) {
    this.members = members;
    this.result = result;
  }

  static String of(String version, Membership members, QueryResult result, double seconds) {
    StatusText status = new StatusText(members, result);
    status.print("comms reference stack, speaking the RAS protocol of NCCL %s\n\n", version);
    status.summary();
    status.communicators(seconds);
    status.errors();
    status.print("Warnings\n========\n\n");
    if (result.lateLegs > 0) {
      status.print("TIMEOUT\n  Neighbours that did not answer in time: %d\n\n", result.lateLegs);
    }
    return status.text.toString();
  }

  static String describe(Membership members, InetSocketAddress address) {
    PeerRecord peer = members.find(address);
    return peer == null
        ? "Unknown process at " + Addresses.format(address)
        : "Process " + peer.pid() + " on node " + address.getAddress().getHostAddress();
  }

  private void summary() {
    List<PeerRecord> peers = members.peers();
    Collection<Long> perNode = countByNode(peers.stream().map(PeerRecord::address));
    List<Long> devices =
        peers.stream().map(peer -> (long) Long.bitCount(peer.cudaDevices())).toList();
    print("Job summary\n===========\n\n");
    print("  Nodes  Processes         GPUs  Processes     GPUs\n");
    print("(total)   per node  per process    (total)  (total)\n");
    print(
        "%7d  %9s  %11s  %9d  %7d\n\n",
        perNode.size(),
        range(perNode),
        range(devices),
        peers.size(),
        devices.stream().mapToLong(Long::longValue).sum());
  }

  private void communicators(double seconds) {
    print("Communicators... (%.3fs)\n=============\n\n", seconds);
    print("Group     Comms     Nodes     Ranks     Ranks     Ranks    Status  Errors\n");
    print("    #  in group  per comm  per node  per comm  in group\n");
    int group = 0;
    for (CommunicatorReport report : result.communicators.values()) {
      Collection<Long> perNode = countByNode(report.members().stream().map(Member::peer));
      boolean running = report.members().stream().allMatch(member -> member.status() == 0);
      String errors = report.members().size() < report.size() ? "INCOMPLETE" : "OK";
      print(
          "%5d  %8d  %8d  %8s  %8d  %8d  %8s  %6s\n",
          group++,
          1,
          perNode.size(),
          range(perNode),
          report.size(),
          report.members().size(),
          running ? "RUNNING" : "MISMATCH",
          errors);
    }
  }

  private void errors() {
    print("\nErrors\n======\n\n");
    Set<InetSocketAddress> answered = new HashSet<>(result.peers);
    List<InetSocketAddress> silent =
        members.peers().stream()
            .map(PeerRecord::address)
            .filter(peer -> !answered.contains(peer) && !members.isDead(peer))
            .toList();
    processes("INCOMPLETE", "did not answer", silent);
    processes("DEAD", "declared dead", members.dead());
  }

  private void processes(String heading, String what, List<InetSocketAddress> peers) {
    if (!peers.isEmpty()) {
      print(
          "%s\n  %d job process%s %s\n",
          heading, peers.size(), peers.size() == 1 ? "" : "es", what);
      peers.forEach(peer -> print("  %s\n", describe(members, peer)));
      print("\n");
    }
  }

  private static Collection<Long> countByNode(Stream<InetSocketAddress> peers) {
    return peers
        .collect(Collectors.groupingBy(InetSocketAddress::getAddress, Collectors.counting()))
        .values();
  }

  private static String range(Collection<Long> counts) {
    long least = counts.stream().mapToLong(Long::longValue).min().orElse(0);
    long most = counts.stream().mapToLong(Long::longValue).max().orElse(0);
    return least == most ? Long.toString(least) : least + "-" + most;
  }

  @SuppressWarnings(
      "AnnotateFormatMethod") // The annotation would be this module's only use of its library.
  private void print(String format, Object... values) {
    text.append(String.format(Locale.ROOT, format, values));
  }
}
