package com.example;

import io.github.commskit.rank.Bootstrap;
import io.github.commskit.rank.Capability;
import io.github.commskit.rank.Deadline;
import io.github.commskit.rank.RankProgram;
import io.github.commskit.rank.RankStack;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;

/** A bootstrap through files in a directory that all ranks share. */
public final class FileRank implements Bootstrap {
  private static final long POLL_MILLIS = 5;

  private Path store = Path.of("");
  private int rank;
  private int size;
  private int round;

  public static void main(String[] args) {
    RankProgram.run(
        environment ->
            RankStack.named("file-store")
                .withBootstrap(new FileRank())
                .withCapabilities(Capability.DEADLINE, Capability.ABORT));
  }

  @Override
  public byte[] root(int size, Deadline deadline) throws IOException {
    Path job = Files.createTempDirectory(Path.of(System.getenv("COMMS_SHARED_DIR")), "job");
    Files.createFile(job.resolve("size-" + size));
    return job.toString().getBytes(StandardCharsets.UTF_8);
  }

  @Override
  public void join(byte[] id, int rank, int size, Deadline deadline)
      throws IOException, InterruptedException {
    this.store = Path.of(new String(id, StandardCharsets.UTF_8));
    this.rank = rank;
    this.size = size;
    this.round = 0;
    if (!Files.exists(store.resolve("size-" + size))) {
      throw new IOException("the job does not have " + size + " ranks");
    }
    // Fails if another process has claimed this rank.
    Files.createFile(store.resolve("rank-" + rank));
    barrier(deadline);
  }

  @Override
  public byte[] allGather(byte[] slice, Deadline deadline)
      throws IOException, InterruptedException {
    round++;
    Path draft = Files.write(store.resolve("draft-" + rank), slice);
    Files.move(draft, sliceOf(rank), StandardCopyOption.ATOMIC_MOVE);
    ByteArrayOutputStream slices = new ByteArrayOutputStream();
    for (int peer = 0; peer < size; peer++) {
      while (!Files.exists(sliceOf(peer))) {
        deadline.check("rank " + peer);
        Thread.sleep(POLL_MILLIS);
      }
      Files.copy(sliceOf(peer), slices);
    }
    return slices.toByteArray();
  }

  @Override
  public void barrier(Deadline deadline) throws IOException, InterruptedException {
    allGather(new byte[0], deadline);
  }

  @Override
  public void leave(Deadline deadline) {
    // Nothing is open between calls, and the kit removes the shared directory.
  }

  private Path sliceOf(int peer) {
    return store.resolve("slice-" + round + "-" + peer);
  }
}
