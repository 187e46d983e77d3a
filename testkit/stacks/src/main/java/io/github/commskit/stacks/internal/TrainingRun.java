package io.github.commskit.stacks.internal;

import io.github.commskit.rank.Bootstrap;
import io.github.commskit.rank.Connection;
import io.github.commskit.rank.Deadline;
import io.github.commskit.rank.Listener;
import io.github.commskit.rank.Transport;
import io.github.commskit.stacks.internal.bootstrap.JobMonitor;
import io.github.commskit.stacks.internal.bootstrap.ReferenceCommunicator;
import io.github.commskit.stacks.internal.library.Libc;
import io.github.commskit.stacks.internal.net.EventLoop;
import io.github.commskit.stacks.internal.net.InterfaceChoice;
import io.github.commskit.stacks.internal.socket.SocketTransport;
import io.github.commskit.wire.nccl.WireProfile;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/**
 * Does on loopback what ranks usually do. The kit lists the classes that this loads, and archives
 * them for all later starts.
 */
final class TrainingRun {
  private static final Map<String, String> LOOPBACK =
      Map.of(InterfaceChoice.NCCL_VARIABLE, "=lo", "NCCL_RAS_ENABLE", "0");
  private static final long LIMIT_MILLIS = 20_000;

  private TrainingRun() {}

  static void run() throws Exception {
    Deadline deadline = Deadline.afterMillis(LIMIT_MILLIS);
    byte[] data = new byte[1];
    try (EventLoop loop = EventLoop.start()) {
      Bootstrap job =
          new ReferenceCommunicator(loop, WireProfile.NEWEST_NCCL, LOOPBACK, JobMonitor.NONE);
      job.join(job.root(1, deadline), 0, 1, deadline);
      job.allGather(data, deadline);
      job.barrier(deadline);
      job.leave(deadline);

      Transport transport = new SocketTransport(loop, LOOPBACK);
      try (Listener listener = transport.listen(deadline);
          Connection out = transport.connect(listener.handle(), deadline);
          Connection in = listener.accept(deadline)) {
        // Each end waits for a step of the other.
        List<Connection> pending = new ArrayList<>(List.of(out, in));
        while (!pending.isEmpty()) {
          deadline.check("a connection");
          Connection end = pending.remove(0);
          if (!end.step(deadline)) {
            pending.add(end);
          }
        }
        out.write(data, deadline);
        in.read(data.length, deadline);
      }
    }
    Libc.open().defaultVariable("COMMS_TRAINING", "1");
  }
}
