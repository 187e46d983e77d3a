package io.github.commskit.it;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import org.junit.jupiter.api.Test;

/** Every build here also checks, as all do, that it leaves no process or container behind. */
class BadInputIT {
  private static final Duration SOON = Duration.ofSeconds(60);
  static final String GREETS =
      "read n rest; echo \"@comms $n ok protocol=1 stack=sh can=bootstrap\"; ";

  private static void assertEndsSoon(Build build, String... words) {
    assertThat(build.with("timeout", 2).verify().assertFailed(words).took()).isLessThan(SOON);
  }

  @Test
  void aCommandThatDoesNotExist() {
    assertEndsSoon(
        Build.withNoPom().inContainers().with("command", "./no-such-rank --flag"),
        "cannot start the rank program",
        "no-such-rank does not exist");
  }

  @Test
  void aRankThatExitsAtOnce() {
    assertEndsSoon(
        Build.withNoPom().asProcesses().with("command", "sh -c 'echo no licence >&2; exit 3'"),
        "exited with status 3 before it answered `hello`",
        "no licence");
  }

  @Test
  void aRankThatNeverAnswersIgnoresSigtermAndForks() {
    assertEndsSoon(
        Build.withNoPom()
            .asProcesses()
            .with("startTimeout", 2)
            .with("command", "sh -c 'trap \"\" TERM; (setsid sleep 600 &); sleep 600'"),
        "did not answer `hello`",
        "flush");
  }

  @Test
  void aRankThatNeverAnswersInAContainer() {
    assertEndsSoon(
        Build.withNoPom().inContainers().with("command", "sleep 600").with("startTimeout", 10),
        "did not answer `hello`");
  }

  @Test
  void zeroRanks() {
    assertEndsSoon(
        Build.withNoPom().with("ranks", 0),
        "comms.ranks must be a whole number from 1 to 256, not `0`");
  }

  @Test
  void aSelectionThatMatchesNothing() {
    assertEndsSoon(
        Build.withNoPom().asProcesses().with("scenarios", "rendevous.basic"),
        "matches no scenario; the nearest id is rendezvous.basic");
  }

  @Test
  void anAdapterThatBreaksTheProtocol() throws IOException {
    Build build =
        Build.withNoPom()
            .asProcesses()
            .with("timeout", 4)
            .with("command", "sh rank.sh")
            .with(
                "scenarios",
                "protocol.*,rendezvous.basic,rendezvous.sizes,barrier.holds,allgather.ordered,allgather.empty");
    Files.writeString(
        build.directory().resolve("rank.sh"),
        GREETS.replace("can=bootstrap", "can=bootstrap,abort")
            + """
            while read -r n verb rest; do
              case $COMMS_SCENARIO in
                protocol.unknown-verb) echo "@comms $n ok" ;;
                protocol.long-line) ;;
                protocol.*) echo "@comms $n error what?" ;;
                rendezvous.basic) echo "@comms 99 ok id=00" ;;
                rendezvous.sizes) echo "@comms $n ok id=xyz" ;;
                barrier.holds) printf '@comms %s ok id=00\\n@comms %s ok id=00\\n' "$n" "$n" ;;
                allgather.ordered) printf '\\377\\376 @comms %s done\\n' "$n" ;;
                allgather.empty) head -c 70000000 /dev/zero ;;
              esac
            done
            sleep 600
            """);

    Outcome outcome = build.verify().assertFailed("ended with an error");

    outcome
        .assertVerdict("protocol.*", "error", "likely mistake")
        .assertVerdict("protocol.unknown-verb", "error", "it printed: @comms 2 ok")
        .assertVerdict(
            "rendezvous.basic", "error", "there is no request 99", "it printed: @comms 99 ok")
        .assertVerdict("rendezvous.sizes", "error", "odd number of hex digits")
        .assertVerdict("barrier.holds", "error", "has had its answer")
        .assertVerdict("allgather.ordered", "error", "`done` is no status")
        .assertVerdict("allgather.empty", "error", "a line is longer than");
  }

  @Test
  void aSlipDoesNotTestTheReferenceStackInstead() throws IOException {
    assertEndsSoon(
        Build.withNoPom().with("comand", "./rank"),
        "comms.comand is no parameter; did you mean comms.command?");
    assertEndsSoon(Build.of("python-rank").with("command", ""), "comms.command is empty");
    assertEndsSoon(pythonRankWith("./rank.sh", "\\${unset}"), "comms.command is empty");
    assertEndsSoon(
        pythonRankWith(
            "(?s)<configuration>.*</configuration>",
            "<executions><execution><id>own</id><goals><goal>verify-no-fork</goal></goals>$0</execution></executions>"),
        "run: mvn comms:verify@own");
  }

  private static Build pythonRankWith(String pattern, String replacement) throws IOException {
    Build build = Build.of("python-rank");
    Path pom = build.directory().resolve("pom.xml");
    Files.writeString(pom, Files.readString(pom).replaceFirst(pattern, replacement));
    return build;
  }

  @Test
  void anAdapterThatOffersNothing() {
    assertEndsSoon(
        Build.withNoPom()
            .asProcesses()
            .with("scenarios", "protocol.end-of-input,rendezvous.basic")
            .with(
                "command", "sh -c '" + GREETS.replace("bootstrap", "boostrap") + "cat >/dev/null'"),
        "no check ran to a result",
        "does not declare `bootstrap`");
  }
}
