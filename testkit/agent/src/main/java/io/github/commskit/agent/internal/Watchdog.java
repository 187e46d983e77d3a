package io.github.commskit.agent.internal;

import io.github.commskit.agent.internal.os.Libc;
import io.github.commskit.agent.internal.proc.MemoryUse;
import io.github.commskit.agent.internal.proc.ProcFiles;
import io.github.commskit.wire.agent.Frame;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;

/** Looks at every program up to ten times a second: for its memory, and for the report's plot. */
final class Watchdog implements Runnable {
  private static final long PAUSE_NANOS = TimeUnit.MILLISECONDS.toNanos(100);

  private static final long LONGEST_PAUSE_NANOS = TimeUnit.SECONDS.toNanos(2);

  /** In an emulated guest, ten looks a second would take most of the rank's only core. */
  private static final int PAUSE_PER_LOOK = 30;

  private final Programs programs;
  private final Consumer<Frame> kit;
  private final Map<Integer, Integer> descriptors = new HashMap<>();

  Watchdog(Programs programs, Consumer<Frame> kit) {
    this.programs = programs;
    this.kit = kit;
  }

  @Override
  public void run() {
    long took = 0;
    while (true) {
      LockSupport.parkNanos(
          Math.max(PAUSE_NANOS, Math.min(LONGEST_PAUSE_NANOS, took * PAUSE_PER_LOOK)));
      long start = System.nanoTime();
      Map<Integer, List<Integer>> running = programs.pidsOfAll();
      descriptors.keySet().retainAll(running.keySet());
      running.forEach(this::check);
      took = System.nanoTime() - start;
    }
  }

  private void check(int id, List<Integer> pids) {
    long memory = 0;
    int count = 0;
    for (int pid : pids) {
      long resident = MemoryUse.of(pid).residentBytes();
      if (resident == 0) {
        programs.reapIfOrphan(pid);
      }
      memory += resident;
      count += ProcFiles.numbersIn("/proc/" + pid + "/fd").size();
    }
    long limit = programs.memoryLimit(id);
    if (memory > limit) {
      // Forked processes share pages, and the kernel can drop those of libraries.
      long own = pids.stream().mapToLong(MemoryUse::ownBytes).sum();
      if (own > limit) {
        kit.accept(new Frame(Frame.Kind.OUT_OF_MEMORY, id, String.valueOf(own)));
        programs.signal(id, Libc.SIGKILL);
      }
    }
    if (count > 0 && !Objects.equals(descriptors.put(id, count), count)) {
      kit.accept(new Frame(Frame.Kind.DESCRIPTORS, id, String.valueOf(count)));
    }
  }
}
