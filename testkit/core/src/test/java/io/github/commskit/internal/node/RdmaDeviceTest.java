package io.github.commskit.internal.node;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import org.junit.jupiter.api.Test;

class RdmaDeviceTest {
  @Test
  void readsObjectsTableByTableWithTheirOwners() {
    assertThat(
            RdmaDevice.parseObjects(
                """
                [{"lqpn":17,"type":"RC","state":"RTS","pdn":3,"pid":40}]
                [{"cqn":2}]
                []
                [{"pdn":3,"pid":41}]
                [{"cm-idn":1,"state":"LISTEN","src-addr":"0.0.0.0:7174","pid":41}]
                """))
        .extracting(RdmaDevice.RdmaObject::detail, RdmaDevice.RdmaObject::owner)
        .containsExactly(
            tuple("queue pair type=RC state=RTS", 40),
            tuple("completion queue", RdmaDevice.UNKNOWN),
            tuple("protection domain", 41),
            tuple("CM id state=LISTEN src-addr=0.0.0.0:7174", 41));
  }
}
