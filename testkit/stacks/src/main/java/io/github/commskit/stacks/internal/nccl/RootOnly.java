package io.github.commskit.stacks.internal.nccl;

import io.github.commskit.rank.Bootstrap;
import io.github.commskit.rank.Deadline;
import io.github.commskit.stacks.internal.bootstrap.ReferenceBootstrap;
import java.io.IOException;

/** NCCL's own root, through the public API, with reference ranks around it. */
final class RootOnly implements Bootstrap {
  private final Nccl nccl;
  private final ReferenceBootstrap ranks;

  RootOnly(Nccl nccl, ReferenceBootstrap ranks) {
    this.nccl = nccl;
    this.ranks = ranks;
  }

  @Override
  public byte[] root(int size, Deadline deadline) throws IOException {
    return nccl.uniqueId();
  }

  @Override
  public void join(byte[] id, int rank, int size, Deadline deadline) throws IOException {
    ranks.join(id, rank, size, deadline);
  }

  @Override
  public byte[] allGather(byte[] slice, Deadline deadline) throws IOException {
    return ranks.allGather(slice, deadline);
  }

  @Override
  public void barrier(Deadline deadline) throws IOException {
    ranks.barrier(deadline);
  }

  @Override
  public void abort() {
    ranks.abort();
  }

  /** NCCL has no call that ends a root which is still waiting. */
  @Override
  public void leave(Deadline deadline) throws IOException {
    ranks.leave(deadline);
  }
}
