package io.github.commskit.internal.launch;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.commskit.internal.KitException;
import io.github.commskit.internal.run.Parallelism;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class SchedulerTest {
  private static final Scheduler.Room ROOM = new Scheduler.Room(100, 4);

  private final AtomicInteger running = new AtomicInteger();

  /** The most tasks that each task saw running, itself included. */
  private final Map<String, Integer> seen = new ConcurrentHashMap<>();

  private Scheduler.Task task(String name, boolean alone, int guests, long millis) {
    return new Scheduler.Task(
        () -> {
          int atStart = running.incrementAndGet();
          LockSupport.parkNanos(Duration.ofMillis(millis).toNanos());
          seen.put(name, Math.max(atStart, running.getAndDecrement()));
        },
        alone,
        2,
        guests);
  }

  private int mostAtOnce(Parallelism parallelism, double spareCores, int guests, long millis) {
    seen.clear();
    new Scheduler(parallelism, ROOM, () -> spareCores)
        .run(
            IntStream.range(0, 5)
                .mapToObj(index -> task("t" + index, false, guests, millis))
                .toList());
    assertThat(seen).hasSize(5);
    return Collections.max(seen.values());
  }

  @Test
  void moreThanTheLeastRunOnlyWhileACoreIsSpare() {
    assertThat(mostAtOnce(new Parallelism(2, 3, ""), 0, 0, 300)).isEqualTo(2);
    assertThat(mostAtOnce(new Parallelism(2, 3, ""), 1, 0, 900)).isEqualTo(3);
  }

  @Test
  void aPartOfACoreGetsNewHostsOnlyIfItStaysSpare() {
    AtomicInteger looks = new AtomicInteger();
    new Scheduler(new Parallelism(1, 2, ""), ROOM, () -> looks.incrementAndGet() % 5 == 0 ? 0 : 0.9)
        .run(List.of(task("a", false, 0, 1500), task("b", false, 0, 0)));

    assertThat(seen).containsEntry("b", 1);
    assertThat(mostAtOnce(new Parallelism(4, 5, ""), 0.2, 0, 4000)).isEqualTo(5);
  }

  @Test
  void aTaskThatEndsAtOncePassesItsSpareCoreOn() {
    AtomicInteger looks = new AtomicInteger();
    new Scheduler(new Parallelism(0, 2, ""), ROOM, looks::incrementAndGet)
        .run(IntStream.range(0, 40).mapToObj(index -> task("t" + index, false, 0, 0)).toList());

    assertThat(seen).hasSize(40);
    assertThat(looks).hasValueLessThan(20);
  }

  @Test
  void guestsAreBoundedButOneTaskAlwaysRuns() {
    assertThat(mostAtOnce(Parallelism.exactly(5), 1, 2, 300)).isEqualTo(2);
    assertThat(mostAtOnce(Parallelism.exactly(5), 1, 9, 10)).isEqualTo(1);
  }

  @Test
  void aTaskThatRunsAloneHasNoCompany() {
    new Scheduler(Parallelism.exactly(4), ROOM, () -> 1)
        .run(
            List.of(
                task("a", false, 0, 300),
                task("b", false, 0, 300),
                task("alone", true, 0, 300),
                task("c", false, 0, 10)));

    assertThat(seen).containsEntry("alone", 1).containsEntry("c", 1);
    assertThat(Math.max(seen.get("a"), seen.get("b"))).isEqualTo(2);
  }

  @Test
  void afterABreakdownRunningTasksEndAndNoMoreStart() {
    Scheduler.Task broken =
        new Scheduler.Task(
            () -> {
              throw new OutOfMemoryError("heap");
            },
            false,
            1,
            0);

    assertThatThrownBy(
            () ->
                new Scheduler(Parallelism.exactly(2), ROOM, () -> 1)
                    .run(
                        List.of(
                            task("running", false, 0, 200), broken, task("later", false, 0, 0))))
        .isInstanceOf(KitException.class)
        .hasMessageContaining("heap");
    assertThat(seen).containsOnlyKeys("running");
  }
}
