package io.github.commskit.scenarios;

import io.github.commskit.Port;
import io.github.commskit.Ranks;
import io.github.commskit.Stray;
import io.github.commskit.StrayVisit;
import io.github.commskit.Unsupported;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;

/** One stray's visit to every listener of a phase: the ports that it reached. */
record StrayVisits(Stray stray, List<Port> ports, List<StrayVisit> visits) {
  private static final int SHOWN_PORTS = 3;

  static List<Port> listeners(Ranks ranks) {
    return ranks.list().stream().flatMap(rank -> rank.listeners().stream()).toList();
  }

  static StrayVisits visit(List<Port> listeners, Stray stray) {
    List<Port> reached = new ArrayList<>();
    List<StrayVisit> visits = new ArrayList<>();
    for (Port port : listeners) {
      port.tryVisit(stray)
          .ifPresent(
              visit -> {
                reached.add(port);
                visits.add(visit);
              });
    }
    return new StrayVisits(stray, reached, visits);
  }

  static void requireAny(List<StrayVisits> all) {
    if (all.stream().allMatch(strays -> strays.ports().isEmpty())) {
      throw Unsupported.faultNotSetUp("the ranks have no TCP listener in this phase");
    }
  }

  void leave() {
    visits.forEach(StrayVisit::leave);
  }

  String circumstance() {
    return "after "
        + stray
        + " had visited "
        + (ports.isEmpty() || ports.size() > SHOWN_PORTS
            ? ports.size() + " listeners"
            : ports.stream().map(Port::toString).collect(Collectors.joining(", ")));
  }
}
