package io.github.commskit.it;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.util.UUID;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A healthy rank that gets no CPU is never accused, though its peers' own timers run out. */
class StarvedRankIT {
  /** Stops rank 1 for 3 s at its first allGather, if the first argument, a command, succeeds. */
  private static final String WRAPPER =
      """
      stops=$1
      shift
      [ "$COMMS_RANK" = 1 ] || exec "$@"
      mkfifo /tmp/requests
      "$@" </tmp/requests &
      rank=$!
      exec >/tmp/requests
      while read -r number verb rest; do
        if [ "$verb" = allgather ] && eval "$stops" 2>/dev/null; then
          stops=false
          kill -STOP $rank
          (sleep 3; kill -CONT $rank) >&- &
        fi
        echo "$number $verb $rest"
        [ "$verb" != quit ] || break
      done
      wait $rank
      """;

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void inTheRunAloneTooOrNot(boolean again) throws IOException {
    Build build = Build.withNoPom().inContainers();
    Files.writeString(build.directory().resolve("stop.sh"), WRAPPER);
    String stops = again ? "true" : "mkdir $COMMS_CACHE_DIR/" + UUID.randomUUID();

    Outcome outcome =
        build
            .with("command", "sh stop.sh '" + stops + "' " + Fixtures.command(Fixtures.cRank(), ""))
            .with("ranks", 2)
            .with("timeout", 2)
            .with("scenarios", "allgather.ordered")
            .verify()
            .assertFailed("ended with an error")
            .assertVerdict("*", "error", "could not run", "a run alone did not confirm");
    assertThat(outcome.findingsByScenario()).isEmpty();
  }
}
