package io.github.commskit.stacks.testing;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** This JVM's sockets, as the kernel shows them. */
public final class OwnSockets {
  private static final String LISTEN = "0A";

  private OwnSockets() {}

  public static Set<String> inodes() throws IOException {
    Set<String> inodes = new HashSet<>();
    try (Stream<Path> descriptors = Files.list(Path.of("/proc/self/fd"))) {
      for (Path descriptor : descriptors.toList()) {
        try {
          String target = Files.readSymbolicLink(descriptor).toString();
          if (target.startsWith("socket:[")) {
            inodes.add(target.substring("socket:[".length(), target.length() - 1));
          }
        } catch (NoSuchFileException closedMeanwhile) {
          continue;
        }
      }
    }
    return inodes;
  }

  /** The IPv4 listeners that were opened after the given snapshot. */
  public static List<InetSocketAddress> listenersSince(Set<String> before) throws IOException {
    Set<String> added = inodes();
    added.removeAll(before);
    return Files.readAllLines(Path.of("/proc/self/net/tcp")).stream()
        .map(line -> line.trim().split(" +"))
        .filter(row -> row[3].equals(LISTEN) && added.contains(row[9]))
        .map(row -> new InetSocketAddress("127.0.0.1", Integer.parseInt(row[1].split(":")[1], 16)))
        .toList();
  }

  public static int freePort() throws IOException {
    try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      return socket.getLocalPort();
    }
  }
}
