package io.github.commskit.it;

import io.github.commskit.internal.replay.PlanFile;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * A defect of the C rank program that the catalogue passes. Its plan in it/plans is as short as a
 * person would write it, and a comment there may give {@code options:} of the program.
 */
record ExploredDefect(String name, Path plan) {
  /** The settings that the program reads, and one that it does not. */
  static final String VARY = "FIXTURE_THREADS=1|4,FIXTURE_MODE=plain|eager,UNRELATED=0|1";

  static final Path PLANS = Places.MODULE.resolve("plans");

  static List<ExploredDefect> all() {
    try (Stream<Path> files = Files.list(PLANS)) {
      return files
          .sorted()
          .map(file -> new ExploredDefect(file.getFileName().toString().replace(".plan", ""), file))
          .toList();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  static Build running(String arguments) {
    return Build.withNoPom()
        .inContainers()
        .with("command", Fixtures.command(Fixtures.cRank(), arguments))
        .with("timeout", 3);
  }

  String options() {
    return Pattern.compile("# options: (.*)")
        .matcher(RunningBuild.read(plan))
        .results()
        .map(found -> found.group(1))
        .findFirst()
        .orElse("");
  }

  int stepsByHand() {
    return PlanFile.parse(name, RunningBuild.read(plan), 4).steps().size();
  }

  Build planted() {
    return running(options() + " --defect " + name);
  }

  @Override
  public String toString() {
    return name;
  }
}
