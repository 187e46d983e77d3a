package io.github.commskit.it;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Plain programs that call NCCL or RCCL themselves, with comms.gpu=simulated. */
class GpuProgramsIT {
  /** The program links a runtime that is gone when it runs, as on a machine with no toolkit. */
  private static Build linkedTo(Path library, Path directoryAtRunTime, String gpu) {
    Tier.require(Tier.COMPILER);
    Build build = Build.withNoPom().inContainers();
    String script =
        """
        for name in SetDevice Malloc Free StreamCreate StreamSynchronize; do echo "void $1$name(void) {}"; done |
          cc -x c -shared -fPIC -Wl,-soname,$2 -o runtime.so - &&
        cc -g -Wall -Werror -DGPU_IS_$1 -o collectives "$3" runtime.so "$4" -Wl,-rpath,"$5" \\
          -Wl,--allow-shlib-undefined && rm runtime.so
        """;
    Shell.run(
        "env",
        "-C",
        build.directory().toString(),
        "sh",
        "-c",
        script,
        "sh",
        gpu,
        gpu.equals("hip") ? "libamdhip64.so.7" : "libcudart.so.12",
        Fixtures.SOURCES.resolve("gpu/collectives.c").toString(),
        library.toString(),
        directoryAtRunTime.toString());
    return build.with("gpu", "simulated").with("ranks", 2).with("scenarios", "program.runs");
  }

  static Build onNccl(String version) {
    return linkedTo(Tier.nccl(version), Tier.nccl(version).getParent(), "cuda");
  }

  @Test
  void everyCollectiveThatIsServedGivesRightDataOverSocketsAndSharedMemory() {
    Outcome outcome = everything("2.27.3");

    assertThat(outcome.report().getAsJsonObject("stack").get("note").getAsString())
        .contains("simulated GPU");
  }

  /** 2.29.2 cannot meet at a fixed address, as rendezvous.fixed-address shows. */
  @ParameterizedTest
  @ValueSource(strings = {"2.22.3", "2.26.2", "2.32.3"})
  @Tag("sweep")
  void andSoOnOtherReleases(String version) {
    everything(version);
  }

  private static Outcome everything(String version) {
    return onNccl(version)
        .with("program", "./collectives")
        .with("ranks", 3)
        .with("ranksPerHost", 2)
        .with("environment.NCCL_MIN_P2P_NCHANNELS", 4)
        .with("environment.NCCL_MAX_NCHANNELS", 4)
        .with("environment.NCCL_MIN_NCHANNELS", 4)
        .verify()
        .assertSucceeded();
  }

  @ParameterizedTest
  @CsvSource({
    "half, NCCL_ALGO, Ring, AllReduce of the data type f16",
    "max, NCCL_ALGO, Ring, AllReduce with the reduction Min or Max",
    "'', NCCL_ALGO, Tree, AllReduce with an algorithm that is Tree",
    "'', NCCL_PROTO, LL, AllReduce with the protocol LL"
  })
  void whatIsNotServedIsAnErrorByName(String argument, String variable, String value, String what) {
    onNccl("2.27.3")
        .with("program", "./collectives " + argument)
        .with("environment." + variable, value)
        .verify()
        .assertFailed()
        .assertVerdict("*", "error", "does not serve " + what);
  }

  @Test
  void aLauncherPassesTheGpuOn() {
    Tier.require(Tier.MPI);
    onNccl("2.27.3")
        .with("launcher", "mpirun -n {WORLD_SIZE} ./collectives")
        .verify()
        .assertSucceeded();
  }

  @Test
  void launchedProcessesOfOneMachineEachHaveADevice() {
    Tier.require(Tier.MPI);
    onNccl("2.27.3")
        .asProcesses()
        .with("launcher", "mpirun -n {WORLD_SIZE} ./collectives init")
        .verify()
        .assertSucceeded();
  }

  @Test
  void aStrippedProgramWithItsOwnRuntimeIsRefused() throws IOException {
    Tier.require(Tier.COMPILER);
    Build build = Build.withNoPom().asProcesses().with("gpu", "simulated");
    Files.writeString(
        build.directory().resolve("own.c"),
        """
        #include <stdio.h>
        int cudaGetDevice(int* device) {
          puts("CUDA driver version is insufficient for CUDA runtime version");
          return 35;
        }
        int main(void) { int device; return cudaGetDevice(&device); }
        """);
    Shell.run(
        "env",
        "-C",
        build.directory().toString(),
        "sh",
        "-c",
        "cc -o own own.c && cc -s -o bare own.c");

    build.with("ranks", 1).with("scenarios", "program.runs");
    build.with("program", "./own").verify().assertSucceeded();
    build.with("program", "./bare").verify().assertFailed("statically and is stripped");
  }

  @Test
  void aLibraryThatIsOpenedLateIsRedirectedToo() throws IOException {
    Tier.require(Tier.PYTHON);
    Build build = Build.withNoPom().inContainers();
    Files.writeString(
        build.directory().resolve("late.py"),
        """
        import ctypes, sys
        nccl, comm = ctypes.CDLL(sys.argv[1]), ctypes.c_void_p()
        assert nccl.ncclCommInitAll(ctypes.byref(comm), 1, None) == 0
        assert "comms-gpu:device-memory" in open("/proc/self/maps").read()
        assert nccl.ncclCommDestroy(comm) == 0
        """);

    build
        .with("program", "/usr/bin/python3 late.py " + Tier.nccl("2.27.3"))
        .with("gpu", "simulated")
        .with("ranks", 1)
        .with("scenarios", "program.runs")
        .verify()
        .assertSucceeded();
  }

  @Test
  void rcclInAnImageFormsCommunicatorsAndRunsNoKernel() {
    Path library = Path.of(Tier.rccl("7.2.4") + RcclImage.LIBRARY);
    Build build =
        RcclImage.around(linkedTo(library, Path.of(RcclImage.LIBRARY).getParent(), "hip"));

    build.with("program", "./collectives init").verify().assertSucceeded();
    build
        .with("program", "./collectives")
        .verify()
        .assertVerdict("*", "error", "does not serve RCCL's kernels");
  }
}
