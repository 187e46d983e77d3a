package io.github.commskit.agent.internal.os;

import com.sun.jna.Native;
import java.io.IOException;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;

/** The agent's children. It adopts orphans too, so that none escapes it. */
public final class Children {
  private static final int PR_SET_CHILD_SUBREAPER = 36;
  private static final int WNOHANG = 1;

  /** Those whose wait status somebody wants. */
  private final Set<Integer> awaited = ConcurrentHashMap.newKeySet();

  /** A child may end before its pid is known here, and must not be taken for an orphan. */
  private final ReadWriteLock starting = new ReentrantReadWriteLock();

  /** Starts one child. */
  public interface Start {
    Spawner.Child run() throws IOException;
  }

  public static void adoptOrphans() {
    Libc.prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0);
  }

  /** The caller must {@link #await} the child. */
  public Spawner.Child start(Start start) throws IOException {
    starting.readLock().lock();
    try {
      Spawner.Child child = start.run();
      awaited.add(child.pid());
      return child;
    } finally {
      starting.readLock().unlock();
    }
  }

  /** Waits for the child's end, and gives its wait status. */
  public int await(int pid) {
    int[] status = new int[1];
    int result;
    do {
      result = Libc.waitpid(pid, status, 0);
    } while (result < 0 && Native.getLastError() == Libc.EINTR);
    awaited.remove(pid);
    return status[0];
  }

  /** For a child whose status somebody has collected in another way. */
  public void forget(int pid) {
    awaited.remove(pid);
  }

  public boolean isAwaited(int pid) {
    starting.writeLock().lock();
    try {
      return awaited.contains(pid);
    } finally {
      starting.writeLock().unlock();
    }
  }

  /** Only for a process that is dead: this would take a traced one's stop from its tracer. */
  public void reapIfOrphan(int pid) {
    if (!awaited.contains(pid) && !isAwaited(pid)) {
      Libc.waitpid(pid, new int[1], WNOHANG);
    }
  }
}
