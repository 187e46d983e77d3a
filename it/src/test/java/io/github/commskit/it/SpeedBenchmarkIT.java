package io.github.commskit.it;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.commskit.internal.Parallel;
import io.github.commskit.internal.guest.Guests;
import io.github.commskit.internal.guest.LocalGuest;
import io.github.commskit.internal.guest.PreparedGuest;
import io.github.commskit.internal.settings.SettingsReader;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Isolated;

/**
 * Each figure is measured beside its yardstick, in one run. A build that takes a sixth longer than
 * the release fails. Needs an idle machine.
 */
@Tag("benchmark")
@Isolated("it measures")
class SpeedBenchmarkIT {
  private static final double LEAST_RATIO = 0.85;
  private static final int GREEN = 0;
  private static final int RED = 1;

  @Test
  void theReferenceStackKeepsItsSpeed() throws IOException {
    compare(
        "The reference stack's default suite",
        GREEN,
        "",
        () -> Build.withNoPom().inContainers().with("rdma", "off"));
  }

  @Test
  void ncclKeepsItsSpeed() throws IOException {
    compare(
        "NCCL 2.27.3's default suite",
        RED,
        "",
        () ->
            Build.withNoPom()
                .inContainers()
                .with("rdma", "off")
                .with("stack", "nccl")
                .with("library", Tier.nccl("2.27.3")));
  }

  @Test
  void guestsKeepTheirSpeed() throws IOException {
    compare("`*@verbs` in guests", GREEN, "*@verbs", () -> Build.withNoPom().inGuests());
  }

  /** Runs the release, and then the current build on the ids that the release ran to a result. */
  private static void compare(String what, int status, String scenarios, Supplier<Build> build)
      throws IOException {
    Outcome released = timed(build.get().using(Release.repository()), scenarios);
    assertThat(released.status()).as("the release's build:%n%s", released.log()).isEqualTo(status);
    List<String> ids =
        released.scenarios().stream()
            .filter(scenario -> scenario.verdict().matches("passed|failed"))
            .map(Outcome.Scenario::id)
            .toList();
    // An id with no transport would also select its namesakes that have one.
    Stream<String> namesakes =
        ids.stream()
            .filter(
                id ->
                    !id.contains("@")
                        && ids.stream().noneMatch(other -> other.startsWith(id + "@")))
            .map(id -> "!" + id + "@*");
    Outcome current =
        timed(
            build.get().throughMaven(),
            Stream.concat(ids.stream(), namesakes).collect(Collectors.joining(",")));
    double ratio = Figures.seconds(released.took()) / Figures.seconds(current.took());
    Figures.note(
        "%s, %d scenarios: the release %.0f s, now %.0f s; %.2f times as fast",
        what, ids.size(), Figures.seconds(released.took()), Figures.seconds(current.took()), ratio);
    assertThat(current.scenarios())
        .filteredOn(scenario -> scenario.verdict().matches("passed|failed"))
        .extracting(Outcome.Scenario::id)
        .containsExactlyInAnyOrderElementsOf(ids);
    assertThat(current.status()).as("this build:%n%s", current.log()).isEqualTo(status);
    assertThat(ratio).as(what).isGreaterThanOrEqualTo(LEAST_RATIO);
  }

  /** A first run fills the caches, as on a machine that has run the kit before. */
  private static Outcome timed(Build build, String scenarios) {
    build
        .with("seed", 1)
        .with(
            "scenarios",
            scenarios.contains("@verbs") ? "transport.transfer@verbs" : "rendezvous.basic")
        .verify()
        .assertSucceeded();
    return build.with("scenarios", scenarios).verify();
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
