package io.github.commskit.it;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.commskit.internal.Parallel;
import io.github.commskit.internal.container.Engine;
import io.github.commskit.internal.guest.Guests;
import io.github.commskit.internal.guest.LocalGuest;
import io.github.commskit.internal.guest.PreparedGuest;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.DoubleStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Isolated;
import org.testcontainers.containers.BindMode;
import org.testcontainers.containers.GenericContainer;
import org.testcontainers.containers.Network;
import org.testcontainers.lifecycle.Startables;
import org.testcontainers.utility.DockerImageName;

/** Each figure is measured beside its yardstick, in one run. Needs an idle machine. */
@Tag("benchmark")
@Isolated("it measures")
class SpeedBenchmarkIT {
  @Test
  void containersCostLittleMoreThanProcesses() throws IOException {
    Outcome processes =
        Build.of("reference").asProcesses().with("seed", 1).verify().assertSucceeded();
    Outcome containers =
        Build.of("reference")
            .inContainers()
            .with("rdma", "off")
            .with("seed", 1)
            .verify()
            .assertSucceeded();
    Set<String> skipped =
        processes.scenarios().stream()
            .filter(scenario -> scenario.verdict().equals("skipped"))
            .map(Outcome.Scenario::id)
            .collect(Collectors.toSet());
    double whole = Figures.seconds(containers.took());
    double same =
        whole
            - containers.scenarios().stream()
                .filter(scenario -> skipped.contains(scenario.id()))
                .mapToDouble(Outcome.Scenario::seconds)
                .sum();
    double bare = Figures.seconds(processes.took());
    Figures.note(
        "Default suite in containers, without guests: %d passed in %.0f s",
        containers.scenarios().stream()
            .filter(scenario -> scenario.verdict().equals("passed"))
            .count(),
        whole);
    Figures.note(
        "The scenarios that both runtimes run: containers %.0f s, processes %.0f s, ratio %.2f",
        same, bare, same / bare);
    assertThat(same / bare).isLessThanOrEqualTo(1.5);
  }

  @Test
  void aScenarioCostsLessThanAFifthOfNewContainers() throws IOException {
    Outcome outcome =
        Build.withNoPom()
            .inContainers()
            .with("command", Fixtures.command(Fixtures.cRank(), ""))
            .verify()
            .assertSucceeded();
    double[] passed =
        outcome.scenarios().stream()
            .filter(scenario -> scenario.verdict().equals("passed"))
            .mapToDouble(Outcome.Scenario::seconds)
            .toArray();
    double plain = outcome.scenarios("allgather.ordered").get(0).seconds();
    double median = Figures.median(DoubleStream.of(passed));
    double yardstick = Figures.timed(SpeedBenchmarkIT::startAndStopFourContainers);
    Figures.note(
        "A scenario of the C program: allgather.ordered %.3f s, median %.3f s and mean %.3f s of"
            + " %d; four new containers %.2f s",
        plain, median, DoubleStream.of(passed).average().orElseThrow(), passed.length, yardstick);
    assertThat(median).isLessThanOrEqualTo(yardstick / 5);
  }

  private static void startAndStopFourContainers() {
    try (Network network =
        Network.builder().createNetworkCmdModifier(command -> command.withInternal(true)).build()) {
      List<GenericContainer<?>> containers = new ArrayList<>();
      for (int index = 0; index < 4; index++) {
        GenericContainer<?> container =
            new GenericContainer<>(DockerImageName.parse(Engine.emptyImage()));
        container
            .withImagePullPolicy(image -> false)
            .withNetwork(network)
            .withCommand("/usr/bin/sleep", "60");
        Stream.of("/usr", "/lib", "/lib64")
            .forEach(path -> container.withFileSystemBind(path, path, BindMode.READ_ONLY));
        containers.add(container);
      }
      try {
        Startables.deepStart(containers).join();
      } finally {
        containers.parallelStream().forEach(GenericContainer::stop);
      }
    }
  }

  @Test
  void fourGuestsAreReadyInHalfTheTimeOfAColdBoot() throws IOException, InterruptedException {
    Tier.require(Tier.RDMA);
    PreparedGuest guest =
        new Guests(
                Places.TARGET.resolve("guest-cache"),
                Optional.ofNullable(System.getenv("COMMS_KERNEL_PACKAGES")).map(Path::of))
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
