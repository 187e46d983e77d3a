package io.github.commskit.it;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * The commands of the README and of the page "Your stack", each as printed, with real files under
 * the names that it gives. {@link FirstRunIT} has its first line. Maven's own file of arguments
 * narrows the long runs.
 */
@Tag("sweep")
class ReadmeIT {
  /** What a reader has, and what the README says that the command then does. */
  private record Case(Supplier<Build> directory, String narrowing, Consumer<Outcome> check) {}

  private static Build with(String name, Path file) {
    Build build = Build.withNoPom();
    Shell.run("install", "-D", file.toString(), build.directory().resolve(name).toString());
    return build;
  }

  private static Consumer<Outcome> passes(String id) {
    return outcome -> outcome.assertSucceeded().assertVerdict(id, "passed");
  }

  /** By words that only its command has. */
  private static Map<String, Case> cases() {
    Supplier<Build> nccl = () -> with("build/lib/libnccl.so.2", Tier.nccl("2.27.3"));
    Map<String, Case> cases = new LinkedHashMap<>();
    cases.put(
        ":explore",
        new Case(
            nccl,
            "-Dcomms.stopAfterFindings=1 -Dcomms.timeout=3",
            outcome ->
                assertThat(outcome.assertFailed("the worst is plan.").log())
                    .contains("keep it as a test")));
    cases.put(
        "stack=nccl",
        new Case(
            nccl,
            "-Dcomms.scenarios=comm.peer-killed,cleanup.root.cookie-only,!*@ib -Dcomms.timeout=5",
            outcome ->
                outcome
                    .assertVerdict(
                        "comm.peer-killed", "failed", "no survivor reports an asynchronous error")
                    .assertVerdict(
                        "cleanup.root.cookie-only",
                        "failed",
                        "accepted in socketTryAccept (misc/socket.cc:440)")));
    cases.put(
        "stack=rccl",
        new Case(
            Build::withNoPom,
            "-Dcomms.scenarios=comm.cycles,!*@ib -Dcomms.ranks=2",
            passes("comm.cycles")));
    cases.put(
        "gpu=simulated",
        new Case(
            () ->
                with(
                    "my-nccl-test",
                    GpuProgramsIT.onNccl("2.27.3").directory().resolve("collectives")),
            "-Dcomms.scenarios=program.runs -Dcomms.ranks=2",
            passes("program.runs")));
    cases.put(
        "my_torch_test",
        new Case(
            () ->
                with("my_torch_test.py", Places.MODULE.resolve("projects/pytorch/allreduce.py"))
                    .variable("PATH", Examples.prefix() + "/bin:" + System.getenv("PATH")),
            "-Dcomms.scenarios=program.runs -Dcomms.ranks=2",
            passes("program.runs")));
    cases.put(
        "mpirun",
        new Case(
            () -> with("my-test", Examples.mpi().directory().resolve("allreduce")),
            "-Dcomms.scenarios=program.runs",
            passes("program.runs")));
    cases.put(
        "redis-server",
        new Case(
            () ->
                Build.withNoPom()
                    .variable("PATH", Examples.redis().directory() + ":" + System.getenv("PATH")),
            "",
            passes("program.server-leaks")));
    cases.put("ibv_rc_pingpong", new Case(Build::withNoPom, "", passes("*")));
    cases.put(
        "net-plugin",
        new Case(
            () -> with("build/lib/libnccl-net.so", Fixtures.netPluginWithVerbs()),
            "-Dcomms.scenarios=transport.transfer",
            passes("transport.transfer*")));
    cases.put(
        "my-rank",
        new Case(() -> with("build/my-rank", Fixtures.cRank()), "", passes("rendezvous.basic")));
    return cases;
  }

  static Stream<String> commands() throws IOException {
    return Stream.concat(
            Files.readAllLines(Places.MODULE.resolveSibling("README.md")).stream(),
            Files.readAllLines(Manual.PAGES.resolve("your-stack.md")).stream())
        .filter(line -> line.matches("mvn \\$\\{?comms.*"))
        .distinct();
  }

  @ParameterizedTest
  @MethodSource("commands")
  void doesWhatTheReadmeSays(String line) throws IOException {
    Tier.require(Tier.RDMA, Tier.RDMA_TOOLS);
    Case chosen =
        cases().entrySet().stream()
            .filter(each -> line.contains(each.getKey()))
            .findFirst()
            .orElseThrow()
            .getValue();
    Build build = chosen.directory().get();
    Files.writeString(
        Files.createDirectory(build.directory().resolve(".mvn")).resolve("maven.config"),
        (chosen.narrowing()
                + " -Dcomms.kvm="
                + Tier.kvm()
                + Tier.kernel().map(" -Dcomms.kernel="::concat).orElse(""))
            .strip()
            .replace(' ', '\n'));
    // The image of these tests has Debian's RCCL in place of ROCm's.
    String typed =
        line.contains("my-rocm")
            ? line.replace("my-rocm", RcclImage.name())
                .replace("/opt/rocm/lib/librccl.so.1", RcclImage.LIBRARY)
            : line;
    chosen.check().accept(build.paste("comms=" + Build.PLUGIN + "; " + typed));
  }
}
