package io.github.commskit.internal.observe;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.commskit.wire.agent.Endpoint;
import io.github.commskit.wire.agent.Observation;
import io.github.commskit.wire.agent.Observation.Descriptor;
import io.github.commskit.wire.agent.Observation.ProcessState;
import io.github.commskit.wire.agent.Observation.SocketState;
import io.github.commskit.wire.agent.Observation.Task;
import java.util.List;
import org.junit.jupiter.api.Test;

class InventoryTest {
  private static Descriptor tcp(int inode, String state) {
    return new Descriptor(
        3,
        "socket:[" + inode + "]",
        new SocketState(
            "tcp",
            new Endpoint("10.0.0.1", 80),
            new Endpoint("10.0.0.9", state.equals("LISTEN") ? 0 : inode),
            state,
            0,
            0));
  }

  private static Inventory holding(List<String> threads, Descriptor... descriptors) {
    List<Task> tasks =
        threads.stream().map(name -> new Task(name.hashCode(), 1, name, 'S', 0, "")).toList();
    return Inventory.of(
        new Observation(
            List.of(
                new ProcessState(
                    new Task(1, 1, "rank", 'S', 0, ""), List.of(descriptors), tasks))));
  }

  private static Inventory holding(Descriptor... descriptors) {
    return holding(List.of(), descriptors);
  }

  @Test
  void aLostListenerDoesNotHideALeakedConnection() {
    Inventory gained = holding(tcp(2, "CLOSE_WAIT")).gainedSince(holding(tcp(1, "LISTEN")));

    assertThat(gained.details()).containsExactly("1 x tcp 10.0.0.1:80 <-> 10.0.0.9 CLOSE_WAIT");
    assertThat(gained.provesALeak()).isTrue();
  }

  @Test
  void aReplacementOrAChangeOfStateIsNoLeak() {
    assertThat(holding(tcp(2, "LISTEN")).gainedSince(holding(tcp(1, "LISTEN"))).isEmpty()).isTrue();
    assertThat(holding(tcp(1, "CLOSE_WAIT")).gainedSince(holding(tcp(1, "ESTABLISHED"))).isEmpty())
        .isTrue();
  }

  @Test
  void aSocketInNoTableStillCounts() {
    assertThat(holding(new Descriptor(4, "socket:[5]", null)).gainedSince(holding()).totals())
        .isEqualTo("1 socket");
  }

  @Test
  void threadsAndFilesMustGrowToProveALeakAndTheRuntimesOwnNeverDo() {
    Inventory gained =
        holding(
                List.of("worker", "C2 CompilerThre"),
                new Descriptor(4, "/tmp/log", null),
                new Descriptor(5, "anon_inode:[eventfd]", null))
            .gainedSince(holding());

    assertThat(gained.totals()).isEqualTo("1 event descriptor and 1 file and 1 thread");
    assertThat(gained.provesALeak()).isFalse();
  }

  @Test
  void readsRdmaObjectsTableByTable() {
    List<Holding> objects =
        RdmaDevice.parseObjects(
            """
            [{"lqpn":17,"type":"RC","state":"RTS","pdn":3}]
            [{"cqn":2}]
            []
            [{"pdn":3}]
            """);

    assertThat(new Inventory(objects).details())
        .containsExactly(
            "1 x queue pair type=RC state=RTS", "1 x completion queue", "1 x protection domain");
  }
}
