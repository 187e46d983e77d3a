package io.github.commskit.it;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Isolated;

@Isolated("a rank that floods always has work, and gets no verdict if other builds starve it")
class OutputFloodIT {
  @Test
  void aRankThatFloodsItsOutputHangsAndItsLogIsCut() throws IOException {
    Build build =
        Build.withNoPom()
            .asProcesses()
            .with("timeout", 4)
            .with("command", "sh rank.sh")
            .with("scenarios", "allgather.sizes");
    Files.writeString(
        build.directory().resolve("rank.sh"),
        BadInputIT.GREETS
            + """
            while read -r n verb rest; do
              [ "$verb" = quit ] && exit
              while [ "$COMMS_RANK" = 0 ]; do yes flood | head -c 2000000; sleep 0.1; done
            done
            """);

    Outcome outcome =
        build.verify().assertFailed().assertVerdict("allgather.sizes", "failed", "hangs");

    assertThat(outcome.reports().resolve("allgather.sizes/rank-0.log").toFile().length())
        .isLessThan(5 << 20);
  }
}
