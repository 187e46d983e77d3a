package io.github.commskit.it;

import com.google.gson.Gson;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A report's findings, in the forms in which a run can be compared with the release's. */
record Findings(List<Finding> all) {
  record Finding(String kind, String summary, String code, List<String> scenarios) {}

  static Findings of(Outcome outcome) {
    return new Findings(
        List.of(new Gson().fromJson(outcome.report().get("findings"), Finding[].class)));
  }

  private Stream<Finding> in(String id) {
    return all.stream().filter(finding -> finding.scenarios().contains(id));
  }

  Set<String> kinds(String id) {
    return in(id).map(Finding::kind).collect(Collectors.toSet());
  }

  /**
   * In the release's traced run a kill at a step may come too late, and that leak, with no place,
   * is then a finding of its own. It is not lost if the other run keeps as many sockets at that
   * step, and has a place for all its leaks.
   */
  Findings withoutLeaksPlacedIn(Outcome other) {
    return new Findings(all.stream().filter(finding -> !isPlacedIn(other, finding)).toList());
  }

  private static boolean isPlacedIn(Outcome other, Finding leak) {
    String sameStep =
        leak.summary()
            .replaceFirst(
                "^(rank \\d+ kept \\d+ sockets?).*( after the \\w+ was killed at step \\d+)[,;].*",
                "$1.*$2[,;].*");
    return leak.kind().equals("leak")
        && leak.code().isEmpty()
        && !sameStep.equals(leak.summary())
        && other.scenarios().stream()
            .filter(scenario -> leak.scenarios().contains(scenario.id()))
            .allMatch(
                scenario ->
                    scenario.message().lines().anyMatch(line -> line.matches(sameStep))
                        && of(other).in(scenario.id()).noneMatch(each -> each.code().isEmpty()));
  }

  /**
   * By scenario. Leaked RDMA objects count once: the release has a finding for each of their
   * mappings, where there is now one for all objects of a leak.
   */
  Map<String, Integer> counts(Set<String> ids) {
    Map<String, Integer> counts = new TreeMap<>();
    for (String id : ids) {
      for (Finding finding : in(id).toList()) {
        if (finding.summary().matches("keeps a (queue pair|shared mapping) .*ibv_.*")) {
          counts.put(id + ": RDMA objects", 1);
        } else {
          counts.merge(id, 1, Integer::sum);
        }
      }
    }
    return counts;
  }
}
