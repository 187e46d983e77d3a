package io.github.commskit.scenarios;

import io.github.commskit.Port;
import io.github.commskit.Ranks;
import io.github.commskit.Stray;
import io.github.commskit.StrayVisit;
import io.github.commskit.Unsupported;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The visits of some strays, one after another, to every listener of a phase: the ports that they
 * reached.
 */
record StrayVisits(List<Stray> strays, List<Port> ports, List<StrayVisit> visits) {
  private static final int SHOWN_PORTS = 3;

  static List<Port> listeners(Ranks ranks) {
    return ranks.list().stream().flatMap(rank -> rank.listeners().stream()).toList();
  }

  static StrayVisits visit(List<Port> listeners, List<Stray> strays) {
    Set<Port> reached = new LinkedHashSet<>();
    List<StrayVisit> visits = new ArrayList<>();
    for (Port port : listeners) {
      for (Stray stray : strays) {
        port.tryVisit(stray)
            .ifPresent(
                visit -> {
                  reached.add(port);
                  visits.add(visit);
                });
      }
    }
    return new StrayVisits(strays, List.copyOf(reached), visits);
  }

  StrayVisits plus(StrayVisits later) {
    return new StrayVisits(
        Stream.concat(strays.stream(), later.strays.stream()).toList(),
        Stream.concat(ports.stream(), later.ports.stream()).distinct().toList(),
        Stream.concat(visits.stream(), later.visits.stream()).toList());
  }

  static void requireAny(List<StrayVisits> all) {
    if (all.stream().allMatch(strays -> strays.ports().isEmpty())) {
      throw Unsupported.faultNotSetUp("the ranks have no listener in this phase");
    }
  }

  void leave() {
    visits.forEach(StrayVisit::leave);
  }

  String circumstance() {
    return "after "
        + strays.stream().map(Stray::toString).collect(Collectors.joining(", and then "))
        + " had visited "
        + (ports.isEmpty() || ports.size() > SHOWN_PORTS
            ? ports.size() + " listeners"
            : ports.stream().map(Port::toString).collect(Collectors.joining(", ")));
  }
}
