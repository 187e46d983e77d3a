package io.github.commskit.it;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertAll;

import io.github.commskit.internal.Parallel;
import io.github.commskit.internal.guest.Guests;
import io.github.commskit.internal.guest.LocalGuest;
import io.github.commskit.internal.guest.PreparedGuest;
import io.github.commskit.internal.settings.SettingsReader;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Isolated;

/**
 * Each figure is measured beside the release, in whole builds of a plain Maven. Needs an idle
 * machine.
 */
@Tag("benchmark")
@Isolated("it measures")
class SpeedBenchmarkIT {
  private static final String SILENT_STRAY = "stray.transport.silent@ib";

  /**
   * NCCL's scenarios that were corrected since the release, and the kinds of fault that they find.
   */
  private static final Map<String, Set<String>> CORRECTED =
      Map.of(
          // It also kills the peer inside a step, and NCCL then keeps more.
          "cleanup.killed-at-step@socket",
          Set.of("leak"),
          // The release may miss the accept that polls the stray, and blame the valid peer.
          SILENT_STRAY,
          Set.of("hang"),
          // The release's own tracing makes the handshake time out under emulation.
          "syscall.short-io@ib",
          Set.of());

  /** NCCL 2.27.3 crashes in these. In the release that depends on a race, so it may pass them. */
  private static final String RAS_CRASHES =
      "stray\\.ras\\.(close|reset|partial|wrong-cookie|junk|http|late|paired)";

  private static Map<String, Set<String>> withMissedRasCrashes(Outcome released) {
    Map<String, Set<String>> corrected = new TreeMap<>(CORRECTED);
    released.scenarios().stream()
        .filter(each -> each.id().matches(RAS_CRASHES) && each.verdict().equals("passed"))
        .forEach(missed -> corrected.put(missed.id(), Set.of("crash")));
    return corrected;
  }

  private static Build nccl(String version) {
    return Build.withNoPom()
        .inContainers()
        .with("stack", "nccl")
        .with("library", Tier.nccl(version));
  }

  @Test
  void ncclsDefaultSuiteIsThreeTimesAsFast() throws IOException {
    compare(
        "NCCL 2.27.3's default suite, without guests",
        3,
        "",
        SpeedBenchmarkIT::withMissedRasCrashes,
        () -> nccl("2.27.3").with("rdma", "off"));
  }

  @Test
  void ncclInGuestsIsThreeTimesAsFast() throws IOException {
    compare(
        "NCCL 2.32.3's `*@ib`, in emulated guests",
        3,
        System.getProperty("it.scenarios", "*@ib"),
        released -> CORRECTED,
        () -> nccl("2.32.3").with("rdma", "guest"));
  }

  @Test
  void theCRanksDefaultSuiteIsHalfAsFastAgain() throws IOException {
    compare(
        "The C rank's default suite",
        1.5,
        "",
        released -> Map.of(),
        () ->
            Build.withNoPom()
                .inContainers()
                .with("command", Fixtures.command(Release.cRank(), "")));
  }

  @Test
  void oneScenarioOnNcclIsHalfAsFastAgain() throws IOException {
    Build released = warm(nccl("2.27.3").using(Release.repository()), "rendezvous.basic");
    Build current = warm(nccl("2.27.3").throughMaven(), "rendezvous.basic");
    assertRatio(
        "One scenario on NCCL",
        1.5,
        released,
        released.verify().assertSucceeded(),
        current,
        current.verify().assertSucceeded());
  }

  /** Runs the release, and then the current build on the ids that the release ran to a result. */
  private static void compare(
      String what,
      double target,
      String scenarios,
      Function<Outcome, Map<String, Set<String>>> corrections,
      Supplier<Build> build)
      throws IOException {
    boolean inGuests = scenarios.contains("@ib");
    Build release = build.get().using(Release.repository());
    Build kit = build.get().throughMaven();
    if (inGuests) {
      Tier.kernel().ifPresent(packages -> release.with("kernel", packages));
      kit.inGuests();
    }
    String first = inGuests ? "transport.transfer@ib" : "rendezvous.basic";
    Outcome released = warm(release, first).with("scenarios", scenarios).verify();
    Map<String, Set<String>> corrected = corrections.apply(released);
    Map<String, String> verdicts = new LinkedHashMap<>(released.verdicts());
    verdicts.values().removeIf(verdict -> !verdict.matches("passed|failed"));
    // An id with no transport would also select its namesakes that have one.
    Stream<String> namesakes =
        verdicts.keySet().stream()
            .filter(
                id ->
                    !id.contains("@")
                        && verdicts.keySet().stream()
                            .noneMatch(other -> other.startsWith(id + "@")))
            .map(id -> "!" + id + "@*");
    // With the release's report as the baseline, a failure is known only if its finding id is the
    // same.
    Outcome current =
        warm(kit, first)
            .with("baseline", released.reports().resolve("comms-report.json"))
            .with(
                "scenarios",
                Stream.concat(verdicts.keySet().stream(), namesakes)
                    .collect(Collectors.joining(",")))
            .verify();
    verdicts.replaceAll((id, verdict) -> verdict.equals("failed") ? "known-failure" : verdict);
    corrected.forEach((id, kinds) -> verdicts.replace(id, kinds.isEmpty() ? "passed" : "failed"));
    Map<String, String> given = new LinkedHashMap<>(current.verdicts());
    // The release's finding depends on a race, so it may have had the right one.
    given.replace(SILENT_STRAY, "known-failure", "failed");
    Set<String> unchanged = new HashSet<>(verdicts.keySet());
    unchanged.removeAll(corrected.keySet());
    Map<String, Set<String>> failing = new TreeMap<>(corrected);
    failing.keySet().removeIf(id -> !"failed".equals(verdicts.get(id)));
    assertAll(
        () ->
            assertThat(current.scenarios())
                .filteredOn(scenario -> scenario.id().equals(SILENT_STRAY))
                .allMatch(scenario -> scenario.message().contains("waits for a stray")),
        () -> failing.forEach((id, kinds) -> assertFinds(id, kinds, released, current)),
        () -> assertThat(given).as("in %s", current.directory()).containsAllEntriesOf(verdicts),
        () ->
            assertThat(Findings.of(current).counts(unchanged))
                .as("a baseline does not show a lost finding")
                .isEqualTo(Findings.of(released).withoutLeaksPlacedIn(current).counts(unchanged)),
        () ->
            assertRatio(
                what + ", " + verdicts.size() + " scenarios",
                target,
                release,
                released,
                kit,
                current));
  }

  /** A corrected scenario has only these kinds of finding, and no fewer than in the release. */
  private static void assertFinds(String id, Set<String> kinds, Outcome released, Outcome current) {
    assertThat(Findings.of(current).kinds(id)).as(id).isEqualTo(kinds);
    Map<String, Integer> now = Findings.of(current).counts(Set.of(id));
    Findings.of(released)
        .counts(Set.of(id))
        .forEach((what, count) -> assertThat(now.get(what)).as(what).isGreaterThanOrEqualTo(count));
  }

  /** Short builds take turns for further rounds, since one time of theirs is mostly noise. */
  private static void assertRatio(
      String what, double target, Build release, Outcome ofRelease, Build kit, Outcome ofKit)
      throws IOException {
    List<Duration> before = new ArrayList<>(List.of(ofRelease.took()));
    List<Duration> now = new ArrayList<>(List.of(ofKit.took()));
    // Each round overwrites the report of the last.
    Map<String, String> verdictsBefore = ofRelease.verdicts();
    Map<String, String> verdictsNow = ofKit.verdicts();
    int rounds = ofRelease.took().toSeconds() < 10 ? 15 : ofRelease.took().toSeconds() < 60 ? 5 : 1;
    while (now.size() < rounds) {
      before.add(timeAgain(release, ofRelease.status(), verdictsBefore));
      now.add(timeAgain(kit, ofKit.status(), verdictsNow));
    }
    double released = Figures.median(before.stream().mapToDouble(Figures::seconds));
    double current = Figures.median(now.stream().mapToDouble(Figures::seconds));
    Figures.note(
        "%s: the release %.1f s, now %.1f s; %.2f times as fast",
        what, released, current, released / current);
    assertThat(released / current).as(what).isGreaterThanOrEqualTo(target);
  }

  private static Duration timeAgain(Build build, int status, Map<String, String> verdicts) {
    long began = System.currentTimeMillis();
    Outcome again = build.verify();
    assertThat(again.reports().resolve("comms-report.json").toFile().lastModified())
        .as("the age of the report in %s", again.directory())
        .isGreaterThan(began);
    assertThat(again.status()).as("in %s", again.directory()).isEqualTo(status);
    assertThat(again.verdicts()).as("in %s", again.directory()).isEqualTo(verdicts);
    return again.took();
  }

  /** Two runs fill the caches, as on a machine that has run the kit before. */
  private static Build warm(Build build, String scenario) {
    build.variable("MAVEN_OPTS", "").with("seed", 1).with("scenarios", scenario);
    build.verify().assertSucceeded();
    build.verify().assertSucceeded();
    return build;
  }

  @Test
  void fourGuestsAreReadyInHalfTheTimeOfAColdBoot() throws IOException, InterruptedException {
    Tier.require(Tier.RDMA);
    PreparedGuest guest =
        new Guests(
                SettingsReader.read(
                        Map.of(
                            "comms.cacheDirectory",
                            Places.TARGET.resolve("guest-cache").toString(),
                            "comms.kernel",
                            Tier.kernel().orElse(""),
                            "comms.kvm",
                            Tier.kvm()),
                        Map.of())
                    .placement())
            .prepare(System.out::println);
    double cold = Figures.timed(() -> startFour(guest, false));
    double restored = Figures.timed(() -> startFour(guest, true));
    Figures.note(
        "Four guests with an active rxe device (%s): from the snapshot %.1f s, cold %.1f s",
        guest, restored, cold);
    assertThat(restored).isLessThanOrEqualTo(cold / 2);
  }

  private static void startFour(PreparedGuest prepared, boolean fromSnapshot) {
    Parallel.map(
        List.of(1, 2, 3, 4),
        number -> {
          try (LocalGuest guest = new LocalGuest(prepared)) {
            if (fromSnapshot) {
              guest.restore();
            } else {
              guest.boot();
            }
            guest.bringUp(number);
            return number;
          } catch (IOException e) {
            throw new UncheckedIOException(e);
          }
        });
  }
}
