package io.github.commskit.stacks.internal.net;

import java.io.IOException;
import java.net.Inet4Address;
import java.net.InetAddress;
import java.net.InterfaceAddress;
import java.net.NetworkInterface;
import java.net.SocketException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Picks the address that a rank listens on: on the interface that is named, else on the root's
 * subnet, else the first usable one. Needs no lock.
 *
 * @param names a comma list of name prefixes; a leading {@code ^} excludes them, and a leading
 *     {@code =} asks for whole names
 * @param preferred the address to take among equals, as text
 */
public record InterfaceChoice(String variable, String names, String preferred) {
  public static final String NCCL_VARIABLE = "NCCL_SOCKET_IFNAME";

  /** One address of an interface that is up. */
  record Candidate(String name, int index, InetAddress address, int prefixBits) {}

  public static InterfaceChoice of(Map<String, String> environment, String variable) {
    return new InterfaceChoice(
        variable,
        environment.getOrDefault(variable, ""),
        environment.getOrDefault("COMMS_ADDRESS", ""));
  }

  public InetAddress choose(@Nullable InetAddress root) throws IOException {
    List<Candidate> candidates = new ArrayList<>();
    try {
      for (NetworkInterface device : Collections.list(NetworkInterface.getNetworkInterfaces())) {
        if (isNamed(device.getName()) && device.isUp()) {
          for (InterfaceAddress own : device.getInterfaceAddresses()) {
            candidates.add(
                new Candidate(
                    device.getName(),
                    device.getIndex(),
                    own.getAddress(),
                    own.getNetworkPrefixLength()));
          }
        }
      }
    } catch (SocketException e) {
      throw new IOException("cannot list the network interfaces: " + e.getMessage(), e);
    }
    return choose(candidates, root);
  }

  InetAddress choose(List<Candidate> candidates, @Nullable InetAddress root) throws IOException {
    // The kit sets an IP here, which is parsed and never looked up.
    InetAddress wanted = preferred.isEmpty() ? null : InetAddress.getByName(preferred);
    Candidate best = null;
    int[] bestRank = {};
    for (Candidate candidate : candidates) {
      int[] rank = rank(candidate, root, wanted);
      if (isNamed(candidate.name()) && (best == null || Arrays.compare(rank, bestRank) < 0)) {
        best = candidate;
        bestRank = rank;
      }
    }
    if (best == null) {
      throw new IOException(
          "no network interface is up and has an address"
              + (names.isEmpty() ? "" : " among " + variable + "=" + names));
    }
    return best.address();
  }

  /** Lower sorts first, and earlier entries outweigh later ones. */
  private static int[] rank(
      Candidate candidate, @Nullable InetAddress root, @Nullable InetAddress wanted) {
    InetAddress address = candidate.address();
    return new int[] {
      root != null && isOnSubnet(candidate, root) ? 0 : 1,
      root != null && (root instanceof Inet4Address) == (address instanceof Inet4Address) ? 0 : 1,
      address.equals(wanted) ? 0 : 1,
      address.isLoopbackAddress() ? 1 : 0,
      address.isLinkLocalAddress() ? 1 : 0,
      candidate.name().startsWith("docker") ? 1 : 0,
      candidate.index(),
      address instanceof Inet4Address ? 0 : 1
    };
  }

  private static boolean isOnSubnet(Candidate candidate, InetAddress other) {
    byte[] own = candidate.address().getAddress();
    byte[] theirs = other.getAddress();
    if (own.length != theirs.length) {
      return false;
    }
    for (int bit = 0; bit < Math.min(candidate.prefixBits(), 8 * own.length); bit++) {
      if (((own[bit / 8] ^ theirs[bit / 8]) & (0x80 >> (bit % 8))) != 0) {
        return false;
      }
    }
    return true;
  }

  private boolean isNamed(String name) {
    boolean excluding = names.startsWith("^");
    String list = excluding ? names.substring(1) : names;
    boolean whole = list.startsWith("=");
    for (String item : list.substring(whole ? 1 : 0).split(",", -1)) {
      if (!item.isEmpty() && (whole ? name.equals(item) : name.startsWith(item))) {
        return !excluding;
      }
    }
    return excluding || names.isEmpty();
  }
}
