package io.github.commskit.stacks.internal.ras;

import static io.github.commskit.stacks.internal.ras.SimulatedNetwork.address;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.commskit.stacks.internal.ras.SimulatedNetwork.Peer;
import io.github.commskit.wire.ras.RasMessage;
import io.github.commskit.wire.ras.RasMessage.Ack;
import io.github.commskit.wire.ras.RasMessage.Death;
import io.github.commskit.wire.ras.RasMessage.KeepAlive;
import io.github.commskit.wire.ras.RasMessage.PeersUpdate;
import io.github.commskit.wire.ras.RasMessage.Query;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class RasNodeTest {
  private static SimulatedNetwork ring(int size) {
    SimulatedNetwork network = new SimulatedNetwork(size);
    network.job(1, IntStream.range(0, size).toArray());
    network.run(0);
    return network;
  }

  private static void assertBuried(SimulatedNetwork network, Integer... dead) {
    List<InetSocketAddress> addresses = Stream.of(dead).map(SimulatedNetwork::address).toList();
    assertThat(network.peers)
        .filteredOn(peer -> !addresses.contains(peer.node.members.self))
        .allSatisfy(peer -> assertThat(peer.node.members.dead()).isEqualTo(addresses));
  }

  @Test
  void aHealthyRingSendsAKeepAliveEachSecondAndNothingElse() {
    SimulatedNetwork network = ring(5);
    network.run(200);
    assertThat(network.peer(0).neighbours()).containsExactly(1, 4);
    assertThat(network.peer(0).sockets).allMatch(end -> end.dialled);
    assertThat(network.peer(4).sent(KeepAlive.class)).hasSize(2 * 200);
    assertThat(network.peer(4).sent).hasSize(2 * 200 + 2);
    assertBuried(network);
  }

  @Test
  void theHigherSideConnectsWhenTheLowerIsLate() {
    SimulatedNetwork network = new SimulatedNetwork(2);
    network.peer(1).join(1, 1, 0, 1);
    network.run(4.75);
    assertThat(network.peer(1).sockets).isEmpty();
    network.run(0.5);
    assertThat(network.peer(1).neighbours()).containsExactly(0);
    network.run(2);
    assertThat(network.peer(0).node.members.peers()).as("learnt by comparing hashes").hasSize(2);
  }

  @Test
  void whenBothConnectAtOnceTheLowerSidesConnectionIsKept() {
    SimulatedNetwork network = new SimulatedNetwork(2);
    network.peer(0).frozen = true;
    network.peer(1).join(1, 1, 0, 1);
    network.run(5);
    network.peer(0).join(1, 0, 0, 1);
    assertThat(network.peer(0).sockets).hasSize(2);
    network.peer(0).frozen = false;
    network.run(30);
    assertThat(network.peer(0).sockets).singleElement().matches(end -> end.dialled);
    assertThat(network.peer(0).sent(Ack.class)).isEmpty();
    assertThat(network.peer(1).sent(Ack.class)).containsExactly(new Ack(false));
  }

  @Test
  void aKilledPeerIsDeadAfterAMinuteAndEachPassesThatOnOnce() {
    SimulatedNetwork network = ring(6);
    network.peer(2).kill();
    network.run(6);
    assertThat(network.peer(1).neighbours()).as("with a fallback").containsExactly(0, 3);
    network.run(53.5);
    assertBuried(network);
    network.run(0.5);
    assertBuried(network, 2);
    network.run(100);
    assertThat(network.peer(5).sent(Death.class)).hasSize(1);
    assertThat(network.peer(1).neighbours()).containsExactly(0, 3);
    assertBuried(network, 2);
  }

  @Test
  void aFrozenPeerGoesThroughEveryTimerAndIsNotLetBackIn() {
    SimulatedNetwork network = ring(4);
    network.peer(1).events.clear();
    network.peer(2).frozen = true;
    network.run(61);
    assertThat(network.peer(1).events)
        .filteredOn(event -> event.contains(" 2 at"))
        .containsExactly(
            "PEER_UNRESPONSIVE 2 at 5",
            "PEER_KEEPALIVE_TIMEOUT 2 at 20",
            "PEER_INIT_TIMEOUT 2 at 40",
            "PEER_TIMEOUT_DEAD 2 at 60",
            "PEER_DEAD 2 at 60");
    network.peer(2).frozen = false;
    network.run(200);
    assertBuried(network, 2);
    assertThat(network.peer(2).sockets).isEmpty();
    assertThat(network.peer(2).node.members.dead()).as("those that sent a nack").hasSize(3);
  }

  @ParameterizedTest
  @ValueSource(ints = {3, 10, 30, 55})
  void aPeerThatResumesInTimeStaysAndTheFallbacksClose(int seconds) {
    SimulatedNetwork network = ring(5);
    network.peer(2).frozen = true;
    network.run(seconds);
    network.peer(2).frozen = false;
    network.run(130);
    assertBuried(network);
    assertThat(network.peer(1).neighbours()).containsExactly(0, 2);
    assertThat(network.peer(3).neighbours()).containsExactly(2, 4);
  }

  @Test
  void neighboursThatDieTogetherAreAllFound() {
    SimulatedNetwork network = ring(7);
    IntStream.of(2, 3, 4).forEach(index -> network.peer(index).kill());
    network.run(66);
    assertBuried(network, 2, 3, 4);
    assertThat(network.peer(1).neighbours()).containsExactly(0, 5);
  }

  @Test
  void anotherVersionGetsANackAndDeclaresTheOtherSideDead() {
    SimulatedNetwork network = new SimulatedNetwork(1);
    Peer newer = network.add(SimulatedNetwork.VERSION + 1);
    network.job(1, 0, 1);
    network.run(0);
    assertThat(newer.sent).containsExactly(new Ack(true));
    assertThat(network.peer(0).node.members.dead()).containsExactly(address(1));
  }

  @Test
  void jobsThatShareAProcessMergeTheirPeerListsAndThenFallSilent() {
    SimulatedNetwork network = new SimulatedNetwork(5);
    network.job(1, 0, 2, 4);
    network.run(2);
    network.job(2, 1, 2, 3);
    network.run(3);
    assertThat(network.peers).allSatisfy(peer -> assertThat(peer.node.members.peers()).hasSize(5));
    network.peers.forEach(peer -> peer.sent.clear());
    network.run(70);
    assertThat(network.peers)
        .allSatisfy(peer -> assertThat(peer.sent(PeersUpdate.class)).isEmpty());
    assertThat(network.peer(2).neighbours()).containsExactly(1, 3);
    List<QueryResult> result = network.peer(0).query();
    network.run(0);
    assertThat(result.get(0).peers).hasSize(5);
    assertThat(result.get(0).communicators.values())
        .hasSize(2)
        .allMatch(report -> report.members().size() == 3);
  }

  @Test
  void aQueryWaitsOneLegForALatePeerAndReportsTheRest() {
    SimulatedNetwork network = ring(5);
    network.peer(2).frozen = true;
    network.run(6);
    List<QueryResult> result = network.peer(0).query();
    network.run(4.75);
    assertThat(result).isEmpty();
    network.run(0.25);
    assertThat(result.get(0).peers)
        .containsExactlyInAnyOrder(address(0), address(1), address(3), address(4));
    assertThat(result.get(0).lateLegs).isPositive();
    assertThat(StatusText.of("2.32.3", network.peer(0).node.members, result.get(0), 5))
        .contains("INCOMPLETE\n  1 job process did not answer\n  Process 2 on node 127.0.0.1\n");
  }

  @Test
  void aQueryWaitsForTheHandshake() {
    SimulatedNetwork network = new SimulatedNetwork(2);
    network.job(1, 0, 1);
    List<QueryResult> result = network.peer(1).query();
    assertThat(network.peer(1).sent(Query.class)).isEmpty();
    network.run(0);
    assertThat(result.get(0).peers).hasSize(2);
  }

  @Test
  void aSocketThatNeverSaysWhoItIsGetsDropped() {
    SimulatedNetwork network = new SimulatedNetwork(2);
    network.peer(1).dial(address(0)).send(new RasMessage.Unknown(99));
    network.run(19.75);
    assertThat(network.peer(0).sockets).hasSize(1);
    network.run(0.25);
    assertThat(network.peer(0).sockets).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({"0.1, 100", "2, 2000", "0, 1000", "abc, 1000", "-1, 1000", "NaN, 1000"})
  void theFactorTakesFractionsAndIgnoresNonsense(String factor, long millis) {
    assertThat(RasTimers.scaledBy(factor).keepAlive()).isEqualTo(millis * 1_000_000);
  }
}
