package io.github.commskit.internal.fault;

import io.github.commskit.internal.process.SupervisedProcess;
import io.github.commskit.wire.agent.Observation;
import io.github.commskit.wire.agent.Observation.Descriptor;
import io.github.commskit.wire.agent.Observation.SocketState;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Finds a rank's listening TCP sockets, as the kernel shows them. */
public final class ListeningSockets {
  private ListeningSockets() {}

  /** A listening socket, and the process that holds it. */
  public record Listening(String inode, int pid, SocketState state) {}

  public static List<Listening> of(SupervisedProcess process) {
    Map<String, Listening> listeners = new LinkedHashMap<>();
    for (Observation.ProcessState holder :
        process.handle().observe(Observation.Part.LISTENERS).processes()) {
      for (Descriptor descriptor : holder.descriptors()) {
        SocketState socket = descriptor.socket();
        if (socket != null && socket.isTcpListener()) {
          listeners.putIfAbsent(
              descriptor.target(), new Listening(descriptor.target(), holder.task().id(), socket));
        }
      }
    }
    return List.copyOf(listeners.values());
  }
}
