package io.github.commskit.it;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.JsonArray;
import com.google.gson.JsonPrimitive;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;

/** Against a baseline, or a narrow known failure, only what has changed fails the build. */
class BaselineIT {
  private static JsonArray changes(Outcome outcome, String change) {
    return outcome.report().getAsJsonObject("baseline").getAsJsonArray(change);
  }

  @Test
  void aFailureThatChangesItsKindIsNoLongerAccepted() {
    Outcome hang = OneRank.running("./rank hang").with("timeout", 2).verify().assertFailed();
    Path baseline = hang.reports().resolve("comms-report.json");
    OneRank.running("./rank hang")
        .with("timeout", 2)
        .with("baseline", baseline)
        .verify()
        .assertSucceeded();

    Outcome crash = OneRank.running("./rank null").with("baseline", baseline).verify();
    assertThat(changes(crash.assertFailed(), "changed"))
        .containsExactly(new JsonPrimitive(OneRank.SCENARIO));
    OneRank.running("./rank null")
        .with("knownFailures", OneRank.SCENARIO + "=hang")
        .verify()
        .assertFailed()
        .assertVerdict(OneRank.SCENARIO, "failed", "known to fail only as hang");
  }

  private static Outcome nccl(String version, String baseline) {
    Tier.require(Tier.GDB);
    return Build.withNoPom()
        .inContainers()
        .with("stack", "nccl")
        .with("library", Tier.nccl(version))
        .with("scenarios", "rendezvous.basic,stray.root.close,stray.root.silent")
        .with("timeout", 3)
        .with("baseline", Release.report("nccl-" + baseline))
        .verify();
  }

  @Test
  void aReportOfTheReleaseShowsWhatAnUpgradeOfNcclFixesAndADowngradeBreaks() {
    JsonPrimitive portScan = new JsonPrimitive("stray.root.close");
    assertThat(changes(nccl("2.27.3", "2.26.2").assertSucceeded(), "fixed"))
        .containsExactly(portScan);
    assertThat(changes(nccl("2.26.2", "2.27.3").assertFailed(), "new")).containsExactly(portScan);
  }
}
