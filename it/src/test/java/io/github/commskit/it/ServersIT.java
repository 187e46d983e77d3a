package io.github.commskit.it;

import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;

/** {@code comms.server}, with its clients in {@code comms.program}. */
class ServersIT {
  private static Build echo(String defect) {
    return Fixtures.withProgram(Build.withNoPom().inContainers(), "serve")
        .with("server", "./serve " + defect)
        .with("program", "./serve client")
        .with("ranks", 3)
        .with("timeout", 2);
  }

  @Test
  void aHealthyServerPasses() {
    echo("")
        .with(
            "scenarios",
            "program.runs,program.peer-killed,program.server-leaks,program.stray.junk,program.frozen,program.error-sweep")
        .verify()
        .assertSucceeded()
        .assertVerdict("*", "passed");
  }

  @TestFactory
  Stream<DynamicTest> eachDefectIsFoundWithItsLine() {
    return PlantedDefect.table("server").stream()
        .flatMap(defect -> PlantedDefect.tests(List.of(defect), round -> echo(defect.name())));
  }

  @Test
  void aServerThatEndsLateGivesItsOwnStatus() {
    echo("")
        .with("server", "sh -c 'timeout 1 ./serve; exit 3'")
        .with("scenarios", "program.runs")
        .verify()
        .assertVerdict("*", "failed", "the server exited with status 3");
  }

  @Test
  void wrongSettingsAreNamed() {
    Build.withNoPom()
        .with("server", "true")
        .verify()
        .assertFailed("comms.server needs comms.program");
    echo("").with("ranks", 1).verify().assertFailed("comms.ranks of 2 or more");
    echo("{PORT}").verify().assertFailed("comms.server has no placeholder {PORT}");
    echo("").with("survivors", "fial").verify().assertFailed("did you mean fail?");
  }

  @Test
  void redisServesAfterAKilledClientAndKeepsNothing() {
    Examples.redis()
        .with("scenarios", "program.runs,program.peer-killed,program.server-leaks")
        .verify()
        .assertSucceeded()
        .assertVerdict("*", "passed");
  }

  @Test
  @Tag("sweep")
  void torchrunIsHitInItsMiddle() {
    Examples.torchrun()
        .with("scenarios", "program.peer-killed")
        .verify()
        .assertVerdict("*", "passed");
  }
}
