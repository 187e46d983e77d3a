package io.github.commskit.stacks.internal.bootstrap;

import io.github.commskit.wire.nccl.RankRecord;
import io.github.commskit.wire.nccl.UniqueId;
import java.io.IOException;
import java.net.InetAddress;
import java.util.List;
import java.util.Optional;

/** Is told of the jobs that a rank is in. All calls are made with the event loop's monitor held. */
public interface JobMonitor {
  JobMonitor NONE = new JobMonitor() {};

  /** Returns what the other ranks are to learn about this one's monitor. */
  default Optional<RankRecord.Monitor> start(InetAddress local) throws IOException {
    return Optional.empty();
  }

  default void joined(UniqueId id, int rank, List<RankRecord> ranks) {}

  /** Also called when there was no job. */
  default void left() {}
}
