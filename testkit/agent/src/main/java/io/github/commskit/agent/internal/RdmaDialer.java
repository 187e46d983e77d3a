package io.github.commskit.agent.internal;

import io.github.commskit.agent.internal.os.CmId;
import io.github.commskit.wire.agent.Command;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.HexFormat;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** The connections that the agent makes to RDMA CM listeners of its own host, as a stray. */
final class RdmaDialer {
  /** A listener owes a stray no answer. */
  private static final int ANSWER_MILLIS = 2000;

  private final Map<Integer, CmId> staying = new ConcurrentHashMap<>();

  boolean dial(Command.DialRdma command) throws IOException {
    CmId id = new CmId();
    try {
      id.request(
          new InetSocketAddress(command.target().host(), command.target().port()),
          HexFormat.of().parseHex(command.hex()),
          command.timeoutMillis());
      boolean accepted = command.ending() != Command.Ending.RESET && id.establish(ANSWER_MILLIS);
      if (command.ending() == Command.Ending.STAY) {
        staying.put(command.connection(), id);
      }
      return accepted;
    } finally {
      if (!staying.containsKey(command.connection())) {
        id.close();
      }
    }
  }

  boolean hangUp(int connection) {
    try (CmId id = staying.remove(connection)) {
      return id != null;
    }
  }
}
