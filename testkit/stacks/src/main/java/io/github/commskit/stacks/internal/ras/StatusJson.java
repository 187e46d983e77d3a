package io.github.commskit.stacks.internal.ras;

import io.github.commskit.wire.ras.CommunicatorId;
import io.github.commskit.wire.ras.CommunicatorReport;
import io.github.commskit.wire.ras.CommunicatorReport.Absent;
import io.github.commskit.wire.ras.CommunicatorReport.Member;
import io.github.commskit.wire.ras.PeerRecord;
import java.net.InetSocketAddress;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;
import java.util.stream.Collectors;

/** The status report for programs, with NCCL's keys. No value in it needs escaping. */
final class StatusJson {
  private static final String REPORT =
      """
      {"nccl_version": "%s", "timestamp": "%s", "communicators_count": %d, "communicators": [%s],
       "ras": {"collection_time_sec": %.3f, "timeouts_count": %d}}
      """;
  private static final String COMMUNICATOR =
      """

      {"hash": "0x%x", "secondary_hash": "0x%x:0x%x", "size": %d, "ranks_count": %d,
       "missing_ranks_count": %d, "ranks": [%s], "missing_ranks": [%s]}\
      """;
  private static final String RANK =
      "\n    {\"rank\": %d, \"host\": \"%s\", \"pid\": %d, \"cuda_dev\": %d, \"nvml_dev\": %d, %s}";
  private static final String MEMBER =
      """
      "status": {"init_state": %d, "async_error": %d, "finalize_called": %b, "destroy_flag": %b, \
      "abort_flag": %b}, "collective_counts": {"Broadcast": %d, "Reduce": %d, "AllGather": %d, \
      "ReduceScatter": %d, "AllReduce": %d}\
      """;

  private final Membership members;

  private StatusJson(Membership members) {
    this.members = members;
  }

  static String of(
      String version, String timestamp, Membership members, QueryResult result, double seconds) {
    Collection<CommunicatorReport> reports = result.communicators.values();
    return String.format(
        Locale.ROOT,
        REPORT,
        version,
        timestamp,
        reports.size(),
        join(reports, new StatusJson(members)::communicator),
        seconds,
        result.lateLegs);
  }

  private String communicator(CommunicatorReport report) {
    CommunicatorId id = report.id();
    int present = report.members().size();
    return String.format(
        Locale.ROOT,
        COMMUNICATOR,
        id.hash(),
        id.hostHash(),
        id.pidHash(),
        report.size(),
        present,
        report.size() - present,
        join(report.members(), this::member),
        join(report.absent(), this::absent));
  }

  private String member(Member member) {
    List<Long> counts = member.operations();
    String state =
        String.format(
            Locale.ROOT,
            MEMBER,
            member.initState(),
            member.asyncError(),
            member.isFinalized(),
            member.isDestroyed(),
            member.isAborted(),
            counts.get(0),
            counts.get(1),
            counts.get(2),
            counts.get(3),
            counts.get(4));
    return rank(member.rank(), member.peer(), member.cudaDevice(), member.nvmlDevice(), state);
  }

  private String absent(Absent absent) {
    String state =
        "\"status\": {\"unresponsive\": true, \"considered_dead\": "
            + members.isDead(absent.peer())
            + "}";
    return rank(absent.rank(), absent.peer(), absent.cudaDevice(), absent.nvmlDevice(), state);
  }

  private String rank(int rank, InetSocketAddress address, int cuda, int nvml, String state) {
    PeerRecord peer = members.find(address);
    return String.format(
        Locale.ROOT,
        RANK,
        rank,
        address.getAddress().getHostAddress(),
        peer == null ? -1 : peer.pid(),
        cuda,
        nvml,
        state);
  }

  private static <T> String join(Collection<T> items, Function<T, String> format) {
    return items.stream().map(format).collect(Collectors.joining(","));
  }
}
