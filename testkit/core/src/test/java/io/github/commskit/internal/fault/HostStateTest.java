package io.github.commskit.internal.fault;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.commskit.internal.fault.HostFault.Traffic;
import io.github.commskit.internal.fault.Setting.Kind;
import io.github.commskit.internal.node.AgentAccess;
import io.github.commskit.internal.node.NodeNetwork;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.opentest4j.TestAbortedException;

class HostStateTest {
  private static final AgentAccess NO_AGENT = new AgentAccess(null, 0, null);
  private static final List<NodeNetwork> NETWORKS =
      Stream.of("10.0.1.2", "10.0.1.3")
          .map(address -> NodeNetwork.ofItsOwn(address, NO_AGENT, NO_AGENT))
          .toList();
  private static final String IPV6_OFF = "net.ipv6.conf.eth0.disable_ipv6";

  private static HostState state(HostFault... faults) {
    return new HostState(0, "rank0", NETWORKS, Map.of(), List.of(faults));
  }

  private static List<String> values(Kind kind, HostFault... faults) {
    return state(faults).settings().entrySet().stream()
        .filter(entry -> entry.getKey().kind() == kind)
        .map(Map.Entry::getValue)
        .toList();
  }

  @Test
  void aHostWithNoFaultHasNoSetting() {
    assertThat(state().settings()).isEmpty();
    assertThat(state().address()).isEqualTo("10.0.1.2");
  }

  @Test
  void theLowestRateAndTheLongestDelayShareOneQueue() {
    assertThat(
            values(
                Kind.QUEUE,
                new HostFault.Rate(500),
                new HostFault.Delay(9),
                new HostFault.Rate(1000),
                new HostFault.Delay(5)))
        .singleElement()
        .asString()
        .startsWith("netem delay 9ms\ntbf rate 500kbit ");
  }

  @Test
  void theHighestLossHolds() {
    assertThat(state(new HostFault.Loss(30), new HostFault.Loss(5)).settings())
        .isEqualTo(state(new HostFault.Loss(30)).settings())
        .isNotEqualTo(state(new HostFault.Loss(5)).settings());
  }

  @Test
  void theLaterValueOfASysctlHolds() {
    HostFault three = new HostFault.Sysctl("net.core.somaxconn", "3");
    HostFault five = new HostFault.Sysctl("net.core.somaxconn", "5");

    assertThat(values(Kind.SYSCTL, three, five)).containsExactly("5");
    assertThat(values(Kind.SYSCTL, five, three)).containsExactly("3");
  }

  @Test
  void aFaultOverridesOneOfTheNamesThatWereSetUp() {
    Map<String, String> names = new TreeMap<>(Map.of("rank0", "10.0.1.2", "rank1", "10.0.1.3"));
    List<HostFault> faults = List.of(new HostFault.OwnName("127.0.1.1"));

    assertThat(new HostState(0, "rank0", NETWORKS, names, faults).settings().values())
        .containsExactly("127.0.1.1 rank0\n10.0.1.3 rank1\n");
  }

  @Test
  void aCutCoversThePeersIpv6AddressToo() {
    assertThat(values(Kind.FILTER, new HostFault.Cut(List.of(1), Traffic.ALL)))
        .singleElement()
        .asString()
        .contains("ip saddr 10.0.1.3", "ip6 saddr fd63:6f6d:6d73::103");
  }

  @Test
  void theIpv6AddressLastsUntilALaterSysctlSwitchesIpv6Off() {
    HostFault off = new HostFault.Sysctl(IPV6_OFF, "1");

    assertThat(values(Kind.IPV6_ADDRESS, off, new HostFault.Ipv6()))
        .containsExactly("fd63:6f6d:6d73::102/64");
    assertThat(values(Kind.IPV6_ADDRESS, new HostFault.Ipv6(), off)).isEmpty();
  }

  @Test
  void theOrderOfFaultsThatSetNoCommonValueDoesNotMatter() {
    List<HostFault> faults =
        new ArrayList<>(
            List.of(
                new HostFault.Cut(List.of(1), Traffic.ALL),
                new HostFault.Cut(List.of(1), Traffic.RDMA),
                new HostFault.SilentArp(List.of(1)),
                new HostFault.SilentResolver(),
                new HostFault.Loss(5),
                new HostFault.Loss(7),
                new HostFault.Rate(8),
                new HostFault.Rate(80),
                new HostFault.Delay(1),
                new HostFault.Sysctl("net.core.somaxconn", "3"),
                new HostFault.ExtraInterface("extra0", "192.0.2.1/24"),
                new HostFault.Ipv6(),
                new HostFault.NoIpv4(),
                new HostFault.OwnName("127.0.1.1")));
    Map<Setting, String> expected = state(faults.toArray(HostFault[]::new)).settings();
    assertThat(expected.keySet()).extracting(Setting::kind).contains(Kind.values());

    for (int seed = 0; seed < 50; seed++) {
      Collections.shuffle(faults, new Random(seed));
      assertThat(state(faults.toArray(HostFault[]::new)).settings())
          .as("seed %d", seed)
          .isEqualTo(expected);
    }
  }

  @Test
  void theMachinesOwnNetworkTakesNoFaultButIpv6OnLoopback() {
    List<NodeNetwork> shared =
        List.of(
            new NodeNetwork(
                "127.0.0.1", "lo", NO_AGENT, Optional.empty(), true, Optional.of("shared")));
    HostState ipv6 = new HostState(0, "localhost", shared, Map.of(), List.of(new HostFault.Ipv6()));

    assertThat(ipv6.settings()).isEmpty();
    assertThat(ipv6.address()).isEqualTo("::1");
    assertThatThrownBy(() -> ipv6.meaningOf(new HostFault.NoIpv4()))
        .isInstanceOf(TestAbortedException.class);
  }

  @Test
  void aValueThatNoHostCouldHaveIsRefused() {
    assertThatThrownBy(() -> new HostFault.Loss(0)).hasMessageContaining("from 1 to 100");
    assertThatThrownBy(() -> new HostFault.Rate(0)).hasMessageContaining("at least 1 kilobit");
    assertThatThrownBy(() -> new HostFault.Sysctl("vm.swappiness", "1"))
        .hasMessageContaining("only net.*");
    assertThatThrownBy(() -> new HostFault.ExtraInterface("a b", "192.0.2.1/24"))
        .hasMessageContaining("no name for an interface");
    assertThatThrownBy(() -> new HostFault.OwnName("localhost"))
        .hasMessageContaining("no IP address");
  }
}
