package io.github.commskit.internal.observe;

import io.github.commskit.internal.Parallel;
import io.github.commskit.wire.agent.Observation;
import io.github.commskit.wire.agent.Observation.Descriptor;
import io.github.commskit.wire.agent.Observation.ProcessState;
import io.github.commskit.wire.agent.Observation.SocketState;
import io.github.commskit.wire.agent.Observation.Task;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A rank at the moment of a failure, looked at twice so that a spin can be told from a block. */
public record Portrait(Subject subject, Observation first, Observation second, Duration between) {
  private static final Duration PAUSE = Duration.ofMillis(200);
  private static final int MILLIS_PER_TICK = 10;

  /** On a crowded machine a spinning thread gets only a part of a core. */
  private static final int SPINNING_PERCENT = 15;

  public static List<Portrait> take(List<Subject> subjects) {
    long start = System.nanoTime();
    List<Observation> first = Parallel.map(subjects, subject -> subject.observe());
    LockSupport.parkNanos(PAUSE.toNanos());
    Duration between = Duration.ofNanos(System.nanoTime() - start);
    List<Observation> second = Parallel.map(subjects, subject -> subject.observe());
    return IntStream.range(0, subjects.size())
        .mapToObj(
            index ->
                new Portrait(subjects.get(index), first.get(index), second.get(index), between))
        .toList();
  }

  /** Whether one thread was running at both looks, and used the processor in between. */
  public boolean spins() {
    Set<Integer> ranAtFirst =
        threads(first)
            .filter(thread -> thread.state() == 'R')
            .map(Task::id)
            .collect(Collectors.toSet());
    return threads(second)
        .anyMatch(
            thread ->
                percent(thread) >= SPINNING_PERCENT
                    || (thread.state() == 'R'
                        && ranAtFirst.contains(thread.id())
                        && percent(thread) > 0));
  }

  /** Such as "spinning, 98% of a core". */
  public String activity() {
    String doing =
        threads(second).anyMatch(thread -> thread.state() == 'T')
            ? "frozen"
            : spins() ? "spinning" : "blocked";
    return doing + ", " + threads(second).mapToLong(this::percent).sum() + "% of a core";
  }

  public List<String> lines() {
    List<String> lines = new ArrayList<>();
    for (ProcessState process : second.processes()) {
      lines.add("process " + process.task().id() + " " + process.task().name());
      for (Task thread : process.threads()) {
        lines.add(
            "  thread "
                + thread.id()
                + " "
                + thread.name()
                + ": state "
                + thread.state()
                + ", CPU "
                + percent(thread)
                + "%"
                + (thread.waitsIn().isEmpty() ? "" : ", in " + thread.waitsIn()));
      }
      for (Descriptor descriptor : process.descriptors()) {
        SocketState socket = descriptor.socket();
        lines.add(
            "  fd "
                + descriptor.number()
                + ": "
                + (socket == null
                    ? descriptor.target()
                    : socket
                        + ", receive queue "
                        + socket.receiveQueue()
                        + ", send queue "
                        + socket.sendQueue()));
      }
    }
    RdmaDevice.objects(subject.node())
        .forEach(object -> lines.add(object.identity() + ": " + object.detail()));
    return lines;
  }

  private long percent(Task thread) {
    long before =
        threads(first)
            .filter(earlier -> earlier.id() == thread.id())
            .mapToLong(Task::cpuTicks)
            .findFirst()
            .orElse(thread.cpuTicks());
    return Math.min(
        100,
        (thread.cpuTicks() - before) * MILLIS_PER_TICK * 100 / Math.max(1, between.toMillis()));
  }

  private static Stream<Task> threads(Observation observation) {
    return observation.processes().stream().flatMap(process -> process.threads().stream());
  }
}
