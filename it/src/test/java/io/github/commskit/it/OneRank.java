package io.github.commskit.it;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Builds of it/ranks/one-rank, a stack whose faults are those of any C program. */
final class OneRank {
  static final String SCENARIO = "rendezvous.basic";
  private static final Path SOURCE = Fixtures.SOURCES.resolve("one-rank/rank.c");

  private OneRank() {}

  /** Compiles it into a new project, where it is ./rank, and runs it with this command. */
  static Build running(String command, String... compilerFlags) {
    Tier.require(Tier.COMPILER);
    Build build = Build.withNoPom();
    Path directory = build.directory();
    Shell.run("cp", SOURCE.toString(), directory.toString());
    List<String> compile =
        new ArrayList<>(List.of("env", "-C", directory.toString(), "cc", "-O0", "-g", "-pthread"));
    compile.addAll(List.of(compilerFlags));
    compile.addAll(List.of("-I", Fixtures.INCLUDE.toString(), "-o", "rank", "rank.c"));
    Shell.run(compile.toArray(String[]::new));
    return build
        .inContainers()
        .with("command", command)
        .with("ranks", 1)
        .with("scenarios", SCENARIO);
  }

  /** The number of the first line that has this text. */
  static int lineOf(String text) {
    List<String> lines = RunningBuild.read(SOURCE).lines().toList();
    return 1 + lines.stream().takeWhile(line -> !line.contains(text)).toList().size();
  }
}
