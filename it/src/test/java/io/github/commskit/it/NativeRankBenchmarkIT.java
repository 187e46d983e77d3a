package io.github.commskit.it;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.SoftAssertions.assertSoftly;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.parallel.Isolated;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What a rank on the simulated GPU costs. Needs an idle machine. */
@Tag("benchmark")
@Isolated("it measures")
class NativeRankBenchmarkIT {
  @ParameterizedTest
  @CsvSource({"NCCL, 2.22.3", "NCCL, 2.27.3", "NCCL, 2.32.3", "RCCL, 5.4.3", "RCCL, 7.2.4"})
  void aRankThatJoinsAndLeavesTakesUnderHalfACpuSecondAnd100Mib(String name, String version)
      throws IOException {
    boolean nccl = name.equals("NCCL");
    Path directory = NativeRank.unpacked();
    Path library = nccl ? Tier.nccl(version) : Path.of(Tier.rccl(version) + RcclImage.LIBRARY);
    List<String> loader = nccl ? List.of() : newerLoader();
    // As the kit's first start does, this caches the layouts.
    new NativeRank(directory, loader, library, "first").close();

    try (NativeRank root = new NativeRank(directory, loader, library, "host-0");
        NativeRank other = new NativeRank(directory, loader, library, "host-1")) {
      String join = "join size=2 " + root.ask("root size=2").substring("ok ".length());
      other.send(join + " rank=1");
      assertThat(List.of(root.ask(join + " rank=0"), other.answer())).containsOnly("ok");
      for (String request : nccl ? List.of("barrier", "leave") : List.of("leave")) {
        other.send(request);
        assertThat(List.of(root.ask(request), other.answer())).containsOnly("ok");
      }
      double seconds = root.cpuTime().toMillis() / 1000.0;
      double mib = root.peakMib();

      Figures.note("a rank of %s %s: %.2f CPU s, a peak of %.0f MiB", name, version, seconds, mib);
      assertSoftly(
          softly -> {
            softly.assertThat(seconds).as("CPU seconds").isLessThan(0.5);
            softly.assertThat(mib).as("MiB").isLessThan(100);
          });
    }
  }

  private static List<String> newerLoader() {
    Path system = Tier.rccl("system").resolve("usr/lib/x86_64-linux-gnu");
    return List.of(system + "/ld-linux-x86-64.so.2", "--library-path", system.toString());
  }
}
