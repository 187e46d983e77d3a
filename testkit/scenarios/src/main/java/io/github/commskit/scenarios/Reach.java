package io.github.commskit.scenarios;

import io.github.commskit.SystemCallFault.Site;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Collectors;

/** Whether a sweep has met enough of one rank's calls for a pass. */
final class Reach {
  private static final int FURTHER_RUNS = 3;
  private static final int SHOWN = 3;
  private static final List<String> WAITS = List.of("poll", "select", "epoll_wait");

  private final Set<Site> reached = new HashSet<>();
  private final Set<Site> missed = new LinkedHashSet<>();

  /** One hit is enough, of however many attempts. */
  void add(Site site, boolean wasHit) {
    (wasHit ? reached : missed).add(site);
    missed.removeAll(reached);
  }

  int reached() {
    return reached.size();
  }

  int missed() {
    return missed.size();
  }

  /**
   * Says why it is too little, if it is. Where threads race, a call may not come again under its
   * name. That excuses no call that every run makes, and never most of the calls.
   *
   * @param cleanRun lists the calls of another run with no fault
   */
  Optional<String> shortfall(Supplier<List<Site>> cleanRun) {
    if (missed.size() > reached.size()) {
      return Optional.of(
          "only "
              + reached.size()
              + " of its "
              + (reached.size() + missed.size())
              + " calls came again; not "
              + some(List.copyOf(missed)));
    }
    List<Site> steady = new ArrayList<>(missed);
    steady.removeIf(Reach::dependsOnTiming);
    for (int run = 0; run < FURTHER_RUNS && !steady.isEmpty(); run++) {
      steady.retainAll(cleanRun.get());
    }
    return steady.isEmpty()
        ? Optional.empty()
        : Optional.of("no fault hit " + some(steady) + ", which every clean run makes");
  }

  /** A stack waits only if it is first, and reads in as many pieces as the data has come in. */
  private static boolean dependsOnTiming(Site site) {
    return WAITS.contains(site.call())
        || (site.nth() > 1 && List.of("recv", "accept").contains(site.call()));
  }

  private static String some(List<Site> sites) {
    return sites.stream().limit(SHOWN).map(site -> "the " + site).collect(Collectors.joining(", "))
        + (sites.size() > SHOWN ? " and " + (sites.size() - SHOWN) + " more" : "");
  }
}
