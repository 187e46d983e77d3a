package io.github.commskit.agent.internal;

import io.github.commskit.agent.internal.os.Libc;
import io.github.commskit.agent.internal.os.Sysctls;
import io.github.commskit.wire.agent.SocketStreams;
import java.io.FileDescriptor;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.SocketChannel;
import java.util.List;

/**
 * Starts the agent on its channel: {@code socket PATH} beside process ranks, {@code probe PATH} in
 * the probe container, {@code device PATH} in a guest, {@code streams} in a pod. When the channel
 * ends, so do all ranks. With {@code conntrack ADDRESSES} it only removes their closed connections.
 */
public final class AgentMain {
  private AgentMain() {}

  public static void main(String[] arguments) throws IOException {
    String mode = arguments[0];
    if (mode.equals("streams")) {
      System.setOut(System.err);
      new Agent(new FileOutputStream(FileDescriptor.out)).serve(System.in);
      return;
    }
    if (mode.equals("conntrack")) {
      int removed = Conntrack.removeClosed(List.of(arguments[1].split(",", -1)));
      System.out.println("Removed " + removed + " closed connections of this run");
      return;
    }
    String path = arguments[1];
    if (mode.equals("device")) {
      // A virtio port can be opened only once.
      try (RandomAccessFile port = new RandomAccessFile(path, "rw")) {
        new Agent(new FileOutputStream(port.getFD())).serve(input(port));
      }
      return;
    }
    if (mode.equals("probe")) {
      offerIpv6();
    } else {
      // Ctrl-C is for the kit, which would otherwise lose its agent before it knows why.
      Libc.setsid();
    }
    try (SocketChannel kit = SocketChannel.open(UnixDomainSocketAddress.of(path))) {
      new Agent(SocketStreams.output(kit)).serve(SocketStreams.input(kit));
    }
  }

  /** A virtio port cannot say how much it holds, and the JDK's attempt to ask it throws. */
  private static FileInputStream input(RandomAccessFile port) throws IOException {
    return new FileInputStream(port.getFD()) {
      @Override
      public int available() {
        return 0;
      }
    };
  }

  /** The JDK decides once whether there is IPv6, and engines switch it off in a container. */
  private static void offerIpv6() {
    try {
      Sysctls.set(0, "net.ipv6.conf.lo.disable_ipv6", "0");
    } catch (IOException e) {
      System.err.println("Strays cannot use IPv6: " + e.getMessage());
    }
  }
}
