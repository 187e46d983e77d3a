package io.github.commskit.agent.internal.os;

import com.sun.jna.Native;
import io.github.commskit.agent.internal.os.Spawner.Child;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import org.jspecify.annotations.Nullable;

/** Collects every child's wait status. It adopts orphans too, so that none escapes the agent. */
public final class Reaper {
  private static final int PR_SET_CHILD_SUBREAPER = 36;

  private final Map<Integer, CompletableFuture<Integer>> awaited = new HashMap<>();
  private final Semaphore births = new Semaphore(0);

  /** A child and its wait status to come. */
  public record Watched(Child child, CompletableFuture<Integer> status) {}

  /** Starts one child. */
  public interface Birth {
    Child start() throws IOException;
  }

  public void start() {
    Libc.prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0);
    Threads.start("reaper", this::reap);
  }

  /** Holds the lock over the start, because a child may end before its pid is known here. */
  public synchronized Watched watch(Birth birth) throws IOException {
    Watched watched = new Watched(birth.start(), new CompletableFuture<>());
    awaited.put(watched.child().pid(), watched.status());
    births.release();
    return watched;
  }

  private void reap() {
    int[] status = new int[1];
    while (true) {
      int pid = Libc.waitpid(-1, status, 0);
      if (pid > 0) {
        CompletableFuture<Integer> waiter = forget(pid);
        if (waiter != null) {
          waiter.complete(status[0]);
        }
      } else if (Native.getLastError() != Libc.EINTR) {
        births.acquireUninterruptibly();
      }
    }
  }

  private synchronized @Nullable CompletableFuture<Integer> forget(int pid) {
    return awaited.remove(pid);
  }
}
