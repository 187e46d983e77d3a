package io.github.commskit.it;

import java.nio.file.Path;
import java.util.stream.Stream;

/** The native programs under it/ranks. Each is compiled when a test asks for it. */
final class Fixtures {
  static final Path SOURCES = Places.MODULE.resolve("ranks");
  static final Path INCLUDE = Places.MODULE.resolveSibling("testkit/include");

  static final Path PYTHON_SDK = Places.MODULE.resolveSibling("testkit/python/comms_rank.py");

  private Fixtures() {}

  /** The build, with the plain program of it/ranks/program as ./sum. */
  static Build withSum(Build build, String... compilerFlags) {
    return withProgram(build, "sum", compilerFlags);
  }

  /** Likewise for any program of that directory. */
  static Build withProgram(Build build, String name, String... compilerFlags) {
    Tier.require(Tier.COMPILER);
    String directory = build.directory().toString();
    Shell.run("cp", SOURCES.resolve("program/" + name + ".c").toString(), directory);
    Shell.run(
        Stream.concat(
                Stream.of(
                    "env",
                    "-C",
                    directory,
                    "cc",
                    "-g",
                    "-Wall",
                    "-Werror",
                    "-o",
                    name,
                    name + ".c"),
                Stream.of(compilerFlags))
            .toArray(String[]::new));
    return build;
  }

  /** A project in Python, with the SDK beside it. */
  static Build python(String project) {
    Build build = Build.of(project);
    Shell.run("cp", PYTHON_SDK.toString(), build.directory().toString());
    return build;
  }

  /** The C rank program, with the socket transport alone. */
  static Path cRank() {
    return make("c", "c-rank", "VERBS=0").resolve("rank");
  }

  static Path cRankWithVerbs() {
    Tier.require(Tier.RDMA);
    return make("c", "c-rank-verbs", "VERBS=1").resolve("rank");
  }

  /** The rank program `rank` or the plain program `stream`, both on RDMA CM. */
  static Path onRdmaCm(String program) {
    Tier.require(Tier.RDMA_TOOLS);
    return make("cm", "cm").resolve(program);
  }

  static Path netPlugin(int abi) {
    return make("net-plugin", "net-plugin", "VERSIONS=" + abi)
        .resolve("libnccl-net-v" + abi + ".so");
  }

  static Path netPluginWithVerbs() {
    Tier.require(Tier.RDMA);
    return make("net-plugin", "net-plugin-verbs", "VERSIONS=10", "VERBS=1")
        .resolve("libnccl-net-v10.so");
  }

  /** A value for comms.command. */
  static String command(Path program, String arguments) {
    return "'" + program + "' " + arguments;
  }

  private static synchronized Path make(String source, String output, String... variables) {
    Tier.require(Tier.COMPILER);
    Path sources = SOURCES.resolve(source);
    Path directory = Places.TARGET.resolve("fixtures").resolve(output);
    // Relative, because make cannot take the spaces that a checkout's path may have.
    Stream<String> make =
        Stream.of("make", "-C", sources.toString(), "OUT=" + sources.relativize(directory));
    Shell.run(Stream.concat(make, Stream.of(variables)).toArray(String[]::new));
    return directory;
  }
}
