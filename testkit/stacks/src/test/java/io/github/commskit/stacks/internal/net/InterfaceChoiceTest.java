package io.github.commskit.stacks.internal.net;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.net.InetAddress;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class InterfaceChoiceTest {
  private static InterfaceChoice.Candidate at(String name, int index, String ip, int bits)
      throws IOException {
    return new InterfaceChoice.Candidate(name, index, InetAddress.getByName(ip), bits);
  }

  private static InetAddress choose(String names, String preferred, String root)
      throws IOException {
    List<InterfaceChoice.Candidate> machine =
        List.of(
            at("eth10", 6, "10.10.0.2", 20),
            at("eth1", 5, "fe80::2", 64),
            at("eth1", 5, "fd00::2", 64),
            at("eth1", 5, "10.1.0.2", 24),
            at("aaa0", 4, "192.0.2.2", 24),
            at("docker0", 2, "172.17.0.1", 16),
            at("lo", 1, "::1", 128),
            at("lo", 1, "127.0.0.1", 8));
    return new InterfaceChoice("IFNAME", names, preferred)
        .choose(machine, root.isEmpty() ? null : InetAddress.getByName(root));
  }

  @ParameterizedTest
  @CsvSource({
    "'', '', '', 192.0.2.2",
    "'', '', 10.10.15.9, 10.10.0.2",
    "'', '', 10.10.16.9, 192.0.2.2",
    "'', '', 127.0.0.9, 127.0.0.1",
    "'', '', fd01::9, fd00::2",
    "'', 10.1.0.2, '', 10.1.0.2",
    "eth, '', '', 10.1.0.2",
    "eth1, '', 10.10.0.9, 10.10.0.2",
    "=eth1, '', 10.10.0.9, 10.1.0.2",
    "'^aaa,eth', '', '', 172.17.0.1",
    "'^=aaa0,eth1', '', '', 10.10.0.2",
    "'ib,lo', '', '', 127.0.0.1",
    "lo, ::1, '', ::1",
    "lo, 127.0.0.1, ::1, ::1"
  })
  void prefersTheNameThenTheSubnetThenTheFirstUsable(
      String names, String preferred, String root, String expected) throws IOException {
    assertThat(choose(names, preferred, root)).isEqualTo(InetAddress.getByName(expected));
  }

  @Test
  void namesTheSettingThatMatchesNothing() {
    assertThatThrownBy(() -> choose("=eth", "", "")).hasMessageEndingWith("among IFNAME==eth");
  }
}
