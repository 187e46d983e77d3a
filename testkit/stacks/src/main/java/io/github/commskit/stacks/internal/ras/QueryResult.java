package io.github.commskit.stacks.internal.ras;

import io.github.commskit.wire.ras.CommunicatorId;
import io.github.commskit.wire.ras.CommunicatorReport;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** What a query has gathered: who has answered, and what they know of their communicators. */
final class QueryResult {
  final List<InetSocketAddress> peers = new ArrayList<>();
  final Map<CommunicatorId, CommunicatorReport> communicators = new TreeMap<>();
  int lateLegs;

  void add(CommunicatorReport report) {
    CommunicatorReport known = communicators.get(report.id());
    communicators.put(report.id(), known == null ? report : known.merge(report));
  }
}
