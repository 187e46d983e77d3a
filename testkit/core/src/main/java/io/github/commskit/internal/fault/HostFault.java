package io.github.commskit.internal.fault;

import java.util.List;

/** What can be wrong with a host. {@link HostState} says what each means. Peers are ranks. */
public sealed interface HostFault {
  /** Which packets a cut drops. */
  enum Traffic {
    ALL("cut off from ", ""),
    RDMA("RoCE cut off from ", "udp dport 4791"),
    /** The only cut that has one end. */
    ALL_TCP_BUT_SYN("only SYNs arrive from ", "tcp flags & syn == 0");

    final String words;
    final String match;

    Traffic(String words, String match) {
      this.words = words;
      this.match = match;
    }
  }

  record Cut(List<Integer> peers, Traffic traffic) implements HostFault {}

  record SilentArp(List<Integer> peers) implements HostFault {}

  record SilentResolver() implements HostFault {}

  record Loss(int percent) implements HostFault {
    public Loss {
      require(percent >= 1 && percent <= 100, "a loss is from 1 to 100 percent, not " + percent);
    }
  }

  record Rate(int kilobits) implements HostFault {
    public Rate {
      require(kilobits >= 1, "a rate is at least 1 kilobit per second, not " + kilobits);
    }
  }

  record Delay(long millis) implements HostFault {
    public Delay {
      require(millis >= 0, "a delay is 0 ms or more, not " + millis);
    }
  }

  record Sysctl(String name, String value) implements HostFault {
    public Sysctl {
      require(
          name.matches("net(\\.[\\w-]+)+"),
          "a host has only net.* sysctls of its own, such as net.core.somaxconn, and `"
              + name
              + "` is none");
    }
  }

  record ExtraInterface(String name, String address) implements HostFault {
    public ExtraInterface {
      require(name.matches("[\\w.-]{1,15}"), "`" + name + "` is no name for an interface");
      require(address.matches("[\\p{XDigit}.:]+(/\\d+)?"), "`" + address + "` is no IP address");
    }
  }

  record Ipv6() implements HostFault {}

  record NoIpv4() implements HostFault {}

  record OwnName(String address) implements HostFault {
    public OwnName {
      require(address.matches("[\\p{XDigit}.:]+"), "`" + address + "` is no IP address");
    }
  }

  private static void require(boolean valid, String otherwise) {
    if (!valid) {
      throw new IllegalArgumentException(otherwise);
    }
  }
}
