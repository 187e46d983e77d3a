package io.github.commskit.it;

import java.nio.file.Path;

/** The examples under it/projects, each on a distribution's build of its stack. */
final class Examples {
  private Examples() {}

  private static Path prefix() {
    Tier.require(Tier.STACKS);
    return Path.of(System.getenv("COMMS_STACKS"));
  }

  static Build pytorchScript() {
    return Build.of("pytorch")
        .inContainers()
        .with("ranks", 2)
        .with("program", prefix() + "/bin/python allreduce.py");
  }

  static Build pytorch() {
    return Fixtures.python("pytorch")
        .inContainers()
        .with("ranks", 2)
        .with("command", prefix() + "/bin/python rank.py");
  }

  static Build ucx() {
    Tier.require(Tier.COMPILER);
    Build build = Build.of("ucx").inContainers();
    Path libraries = prefix().resolve("lib");
    Shell.run(
        "env",
        "-C",
        build.directory().toString(),
        "cc",
        "-g",
        "-Wall",
        "-Werror",
        "-pthread",
        "-I" + Fixtures.INCLUDE,
        "-isystem",
        prefix() + "/include",
        "rank.c",
        "-L" + libraries,
        "-Wl,-rpath," + libraries,
        "-lucp",
        "-lucs");
    return build.with("command", "./a.out");
  }

  static Build mpich() {
    Build build = Build.of("mpi").inContainers();
    Path libraries = prefix().resolve("lib");
    Shell.run(
        "env",
        "-C",
        build.directory().toString(),
        "cc",
        "-I" + prefix() + "/include",
        "allreduce.c",
        "-L" + libraries,
        "-Wl,-rpath," + libraries,
        "-lmpi");
    return build
        .with("ranks", 3)
        .with("launcher", prefix() + "/bin/mpirun -n {WORLD_SIZE} ./a.out");
  }

  static Build mpi() {
    Tier.require(Tier.MPI);
    Build build = Build.of("mpi").inContainers();
    Shell.run(
        "env", "-C", build.directory().toString(), "mpicc", "-g", "-o", "allreduce", "allreduce.c");
    return build.with("ranks", 3).with("launcher", "mpirun -n {WORLD_SIZE} ./allreduce");
  }
}
