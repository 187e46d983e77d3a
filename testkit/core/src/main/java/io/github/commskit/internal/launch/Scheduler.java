package io.github.commskit.internal.launch;

import io.github.commskit.internal.Background;
import io.github.commskit.internal.KitException;
import io.github.commskit.internal.run.Parallelism;
import io.github.commskit.internal.time.KitClock;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.function.DoubleSupplier;
import org.jspecify.annotations.Nullable;

/** Runs tasks side by side, in their order as far as there is room. */
final class Scheduler {
  private static final long LOOK_MILLIS = 150;

  private final Parallelism parallelism;
  private final Room room;
  private final DoubleSupplier spareCores;
  private final List<Task> running = new ArrayList<>();
  private @Nullable Throwable breakdown;

  /**
   * Some work, and what it takes.
   *
   * @param ranks how many ranks it has at once, of which {@code guests} are in guests
   */
  record Task(Runnable work, boolean alone, int ranks, int guests) {}

  /** What the machine holds at once. One task may always run, however large it is. */
  record Room(int ranks, int guests) {}

  /** {@code spareCores} says how much of the machine has been idle since it was last asked. */
  Scheduler(Parallelism parallelism, Room room, DoubleSupplier spareCores) {
    this.parallelism = parallelism;
    this.room = room;
    this.spareCores = spareCores;
  }

  static Scheduler onThisMachine(Parallelism parallelism, int ranksOfAJob, KitClock clock) {
    MachineLoad machine = new MachineLoad(Path.of("/"), clock::givenWayTicks);
    Room room = machine.room(ranksOfAJob);
    boolean fixed = parallelism.least() == parallelism.most();
    return new Scheduler(
        parallelism,
        fixed ? new Room(Integer.MAX_VALUE, room.guests()) : room,
        machine::spareCores);
  }

  /**
   * After a task has thrown, no more are started; the first error is thrown when all have ended.
   */
  synchronized void run(List<Task> tasks) {
    List<Task> waiting = new ArrayList<>(tasks);
    long nextLook = System.nanoTime();
    SpareCores spare = new SpareCores(spareCores);
    while (!running.isEmpty() || (!waiting.isEmpty() && breakdown == null)) {
      Optional<Task> next = breakdown == null ? next(waiting) : Optional.empty();
      if (System.nanoTime() - nextLook >= 0) {
        nextLook = System.nanoTime() + TimeUnit.MILLISECONDS.toNanos(LOOK_MILLIS);
        spare.look(running.size());
      }
      int ranks = runningRanks() + next.map(Task::ranks).orElse(0);
      if (next.isPresent()
          && (spare.sufficeFor(running.size() + 1, ranks)
              || (running.size() < parallelism.least() && !crowdsGuests(next.get())))) {
        waiting.remove(next.get());
        start(next.get());
        spare.noteRunning(ranks);
      } else {
        pause(nextLook);
      }
    }
    if (breakdown != null) {
      throw breakdown instanceof RuntimeException error
          ? error
          : new KitException("the run broke down: " + breakdown, breakdown);
    }
  }

  /** An emulated guest can use a whole core, so more of them come only while one is idle. */
  private boolean crowdsGuests(Task task) {
    return task.guests() > 0
        && parallelism.least() < parallelism.most()
        && running.stream().anyMatch(other -> other.guests() > 0);
  }

  /** One that runs alone is never overtaken, or it could wait for ever. */
  private Optional<Task> next(List<Task> waiting) {
    if (running.isEmpty()) {
      return waiting.stream().findFirst();
    } else if (running.size() >= parallelism.most() || running.get(0).alone()) {
      return Optional.empty();
    }
    int ranks = runningRanks();
    int guests = running.stream().mapToInt(Task::guests).sum();
    return waiting.stream()
        .takeWhile(task -> !task.alone())
        .filter(
            task ->
                ranks + task.ranks() <= room.ranks()
                    && (task.guests() == 0
                        || guests == 0
                        || guests + task.guests() <= room.guests()))
        .findFirst();
  }

  private int runningRanks() {
    return running.stream().mapToInt(Task::ranks).sum();
  }

  private void start(Task task) {
    running.add(task);
    Background.thread(
            "comms-scenario",
            () -> {
              Throwable thrown = null;
              try {
                task.work().run();
              } catch (RuntimeException | Error e) {
                thrown = e;
              }
              ended(task, thrown);
            })
        .start();
  }

  private synchronized void ended(Task task, @Nullable Throwable thrown) {
    running.remove(task);
    breakdown = breakdown == null ? thrown : breakdown;
    notifyAll();
  }

  @SuppressWarnings("WaitNotInLoop") // The caller loops.
  private void pause(long untilNanos) {
    try {
      wait(Math.max(1, TimeUnit.NANOSECONDS.toMillis(untilNanos - System.nanoTime()) + 1));
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new KitException("interrupted while waiting for the scenarios", e);
    }
  }
}
