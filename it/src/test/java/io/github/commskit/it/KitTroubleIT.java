package io.github.commskit.it;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.ServerSocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Set;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Trouble with the kit's own parts or with the machine is never the stack's failure. */
class KitTroubleIT {
  private static final String VERIFY = "mvn " + Build.PLUGIN + ":verify";

  /** Lets permissions bind root too. */
  private static final String UNPRIVILEGED =
      "$([ $(id -u) = 0 ] && echo setpriv --bounding-set=-dac_override,-dac_read_search) ";

  @ParameterizedTest
  @CsvSource({"rank1, the container rank1", "probe, the probe container"})
  void aRemovedContainerCostsOneErrorAndIsReplaced(String host, String words) {
    RunningBuild running =
        Build.withNoPom()
            .inContainers()
            .with("command", Fixtures.command(Fixtures.cRank(), ""))
            .with("scenarios", "rendezvous.basic,loss.frozen,abort.joining")
            .with("parallel", 1)
            .start(Build.PLUGIN + ":verify");
    running.awaitOutput("PASSED rendezvous.basic");
    Path transcript = running.transcript("loss.frozen");
    Awaitility.await("the next scenario").until(() -> Files.exists(transcript));
    long fork = running.fork().pid();
    String listing =
        Shell.run(
            "sh",
            "-c",
            "docker ps -q | xargs docker inspect -f '{{.Id}} {{.Config.Hostname}} {{index"
                + " .Config.Labels \"io.github.commskit.owner\"}}' || true");
    String id =
        listing
            .lines()
            .filter(line -> line.matches("\\w+ " + host + " \\d+-" + fork))
            .findFirst()
            .orElseThrow()
            .split(" ")[0];
    Shell.run("docker", "kill", id);
    running
        .finish()
        .assertFailed("1 scenario ended with an error")
        .assertVerdict("loss.frozen", "error", words)
        .assertVerdict("abort.joining", "passed");
  }

  @Test
  void aProgramWithAFixedPortRunsAndStaysOneAtATime() throws IOException {
    int port;
    try (ServerSocket free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      port = free.getLocalPort();
    }
    Outcome outcome =
        OneRank.running("./rank fixed-port")
            .asProcesses()
            .with("environment.FIXED_PORT", port)
            .with("parallel", 2)
            .with("scenarios", OneRank.SCENARIO + ",protocol.quit")
            .verify()
            .assertSucceeded()
            .assertVerdict("*", "passed");
    assertThat(outcome.log())
        .contains("one at a time, because the stack cannot run twice on one machine");
  }

  @Test
  @Tag("sweep")
  void aJobWithTooManyRanksForItsCoresGetsNoVerdict() throws IOException {
    Build.withNoPom()
        .paste(
            "taskset -c 0 "
                + VERIFY
                + " -Dcomms.runtime=process -Dcomms.ranks=40 -Dcomms.timeout=1"
                + " -Dcomms.scenarios=rendezvous.basic")
        .assertVerdict("rendezvous.basic", "error", "the machine is overloaded");
  }

  @Test
  void aRankThatExitsJustAfterHelloHasAReport() {
    Build.withNoPom()
        .asProcesses()
        .with(
            "command",
            "sh -c 'read n rest; echo \"@comms $n ok protocol=1 stack=sh can=bootstrap\"'")
        .with("scenarios", "rendezvous.basic")
        .verify()
        .assertFailed()
        .assertVerdict("rendezvous.basic", "failed", "exited with status 0");
  }

  @Test
  void aReadOnlyDirectoryThatARankLeavesIsRemoved() throws IOException {
    OneRank.running("")
        .paste(
            UNPRIVILEGED
                + VERIFY
                + " -Dcomms.runtime=process -Dcomms.ranks=1 -Dcomms.scenarios=rendezvous.basic"
                + " '-Dcomms.command=./rank read-only'")
        .assertSucceeded()
        .assertVerdict(OneRank.SCENARIO, "passed");
  }

  @Test
  void aUserWhoMayNotUseTheEngineIsToldToJoinItsGroup() throws IOException {
    Path socket = Files.createTempDirectory("comms-it").resolve("d.sock");
    try (ServerSocketChannel engine = ServerSocketChannel.open(StandardProtocolFamily.UNIX)) {
      engine.bind(UnixDomainSocketAddress.of(socket));
      Files.setPosixFilePermissions(socket, Set.of());
      Build.withNoPom()
          .variable("DOCKER_HOST", "unix://" + socket)
          .paste(UNPRIVILEGED + VERIFY + " -Dcomms.runtime=container")
          .assertFailed("no permission", "usermod -aG docker");
    } finally {
      Files.delete(socket);
      Files.delete(socket.getParent());
    }
  }

  @Test
  @Tag("sweep")
  void aTruncatedJarIsUnpackedAgainAndQuietGoalsStillPrint() throws IOException {
    Path cache = Places.fresh("cache");
    Build build = Build.withNoPom().asProcesses().with("cacheDirectory", cache).argument("-q");
    assertThat(build.run(Build.PLUGIN + ":list", Build.PLUGIN + ":doctor").assertSucceeded().log())
        .contains("barrier.holds: ", "Process ranks: yes");
    Shell.run(
        "find", cache.toString(), "-name", "*.jar", "-exec", "truncate", "-s", "1000", "{}", "+");
    build
        .with("scenarios", "protocol.quit")
        .verify()
        .assertSucceeded()
        .assertVerdict("protocol.quit", "passed");
  }

  @Test
  void theHomeDirectoryIsNotMountedAndSharedMemoryHasTheSizeThatIsAskedFor() throws IOException {
    Build build = OneRank.running("sh start.sh ./rank shm").with("shmSize", "48m");
    Files.writeString(build.directory().resolve("private-key"), "");
    Files.writeString(
        build.directory().resolve("start.sh"), "test ! -e private-key && exec \"$@\"\n");
    build
        .variable("HOME", build.directory().toString())
        .variable("XDG_CACHE_HOME", Places.TARGET.resolve("home-cache").toString())
        .verify()
        .assertVerdict(OneRank.SCENARIO, "failed", "/dev/shm has 48 MiB");
  }

  @Test
  void aClassIsSelectedWithItsNestedTestsAndAParameterizedRunByItsId() throws IOException {
    Build build =
        Build.of("verdicts")
            .asProcesses()
            .with("scenarios", "OuterScenario,VerdictScenario#repeats[2]");
    Files.writeString(
        build.directory().resolve("src/test/java/OuterScenario.java"),
        """
        import org.junit.jupiter.api.*;
        @io.github.commskit.CommsScenario(ranks = 1) class OuterScenario {
          @Nested class Inner { @Test void runs(io.github.commskit.Job job) { job.ranks().leave(); } }
        }
        """);
    assertThat(build.verify().assertSucceeded().assertVerdict("*", "passed").scenarios())
        .extracting(Outcome.Scenario::id)
        .containsExactly("OuterScenario$Inner#runs", "VerdictScenario#repeats[2]");
  }
}
