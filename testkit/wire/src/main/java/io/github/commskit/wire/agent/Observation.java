package io.github.commskit.wire.agent;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What {@code /proc} shows of one program and its descendants. */
public record Observation(List<ProcessState> processes) {
  /** A process is known by its pid and start time together, because pids are reused. */
  public record ProcessState(Task task, List<Descriptor> descriptors, List<Task> threads) {}

  /**
   * A process or a thread.
   *
   * @param state the kernel's letter, such as R, S, T or Z
   * @param waitsIn the kernel function in which it sleeps, or empty
   */
  public record Task(
      int id, long startTicks, String name, char state, long cpuTicks, String waitsIn) {}

  /** The socket is null for other descriptors, and for a socket that is in none of the tables. */
  public record Descriptor(int number, String target, @Nullable SocketState socket) {
    public boolean isSocket() {
      return target.startsWith("socket:");
    }
  }

  /** A listener's receive queue counts the connections that wait to be accepted. */
  public record SocketState(
      String protocol,
      Endpoint local,
      Endpoint remote,
      String state,
      long sendQueue,
      long receiveQueue) {
    public boolean isTcpListener() {
      return protocol.equals("tcp") && state.equals("LISTEN");
    }

    @Override
    public String toString() {
      if (protocol.equals("unix")) {
        return ("unix " + local.host()).strip();
      }
      return protocol + " " + local + (remote.port() == 0 ? "" : " <-> " + remote) + " " + state;
    }
  }

  public List<SocketState> sockets() {
    List<SocketState> sockets = new ArrayList<>();
    for (ProcessState process : processes) {
      for (Descriptor descriptor : process.descriptors()) {
        if (descriptor.socket() != null && !sockets.contains(descriptor.socket())) {
          sockets.add(descriptor.socket());
        }
      }
    }
    return sockets;
  }
}
