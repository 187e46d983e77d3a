package io.github.commskit.it;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.JsonArray;
import com.google.gson.JsonParser;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RdmaIT {
  private static Build inGuests(String scenarios) {
    return Build.of("reference").inGuests().with("scenarios", scenarios).with("strict", true);
  }

  @Test
  void referenceTransportsPassOnRxeAndItsCountersRise() {
    Outcome outcome =
        inGuests(
                "transport.transfer@*verbs,cleanup.accept-failure.*@verbs,cleanup.killed-at-step@verbs,cookie.*@verbs,transport.rdma-cut@verbs")
            .verify()
            .assertSucceeded();

    outcome.assertVerdict("*", "passed");
    assertThat(outcome.scenarios("cleanup.accept-failure.*")).hasSize(12);
    for (Outcome.Scenario scenario :
        Stream.concat(
                outcome.scenarios("transport.transfer*").stream(),
                outcome.scenarios("cleanup.accept-failure.*").stream())
            .toList()) {
      JsonArray rises =
          JsonParser.parseString(outcome.file(scenario.id() + "/rdma-counters.json"))
              .getAsJsonArray();
      assertThat(rises.get(0).getAsJsonObject().get("sent_pkts").getAsLong())
          .as(scenario.id())
          .isPositive();
      assertThat(rises.get(1).getAsJsonObject().get("rcvd_pkts").getAsLong())
          .as(scenario.id())
          .isPositive();
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"verbs", "ofi-verbs"})
  @Tag("sweep")
  void referenceTransportPassesAllThatItDeclares(String transport) {
    inGuests("*@" + transport)
        .verify()
        .assertSucceeded()
        .assertPassedAllThatItDeclares()
        .assertVerdict("transport.*", "passed");
  }

  @Test
  void aKernelWithoutRxeSkipsWithAWayOutAndFailsAStrictBuild() {
    Build build = inGuests("rendezvous.basic,transport.transfer@verbs");

    Outcome outcome = build.with("kernel", Places.fresh("no-kernel")).verify();

    outcome
        .assertFailed("comms.strict")
        .assertVerdict("rendezvous.basic", "passed")
        .assertVerdict("transport.transfer@verbs", "skipped", "kernel");
  }
}
