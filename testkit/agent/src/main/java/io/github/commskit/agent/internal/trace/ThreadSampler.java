package io.github.commskit.agent.internal.trace;

import io.github.commskit.agent.internal.proc.ProcFiles;
import io.github.commskit.wire.agent.ProcessDump;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Finds where each thread waits. One look at a thread that polls would show another place each
 * time, so this follows it through some of its calls and picks by a fixed rule.
 */
final class ThreadSampler implements Hook {
  private static final int ENOUGH_CALLS = 24;
  private static final int ENOUGH_PAUSES = 8;
  private static final long BLOCKED_NANOS = TimeUnit.MILLISECONDS.toNanos(25);
  private static final int TIMEOUT_OF_A_FUTEX = 3;

  private static final List<String> MOST_TELLING_FIRST =
      List.of("recv", "send", "accept", "connect", "poll", "select", "epoll_wait");

  private final Map<Integer, Samples> threads = new ConcurrentHashMap<>();
  private final Duration gapOfSteps;

  ThreadSampler(Duration gapOfSteps) {
    this.gapOfSteps = gapOfSteps;
  }

  /** What has been seen of one thread. */
  private static final class Samples {
    private final Map<List<Long>, StackCopy> atCalls = new HashMap<>();
    private final List<StackCopy> atPauses = new ArrayList<>();
    private @Nullable StackCopy openCall;
    private long openSince;
    private int calls;
    private @Nullable StackCopy blockedIn;

    /** Called from another thread than the tracer's, until all are known. */
    synchronized boolean isKnown(int id, Duration gapOfSteps) {
      // The look may end in any part of a step, so the step's own wait is kept.
      if (!gapOfSteps.isZero() && blockedIn != null && !mayAwaitARequest(blockedIn)) {
        return true;
      }
      String state = ProcFiles.status(String.valueOf(id), "State");
      long gap = openCall != null && mayAwaitARequest(openCall) ? gapOfSteps.toNanos() : 0;
      boolean blocked =
          openCall != null
              && System.nanoTime() - openSince > Math.max(BLOCKED_NANOS, gap)
              && state.matches("[SD].*");
      blockedIn = blocked ? openCall : null;
      return blocked
          || state.matches("[ZX].*|")
          || calls >= ENOUGH_CALLS
          || (calls == 0 && atPauses.size() >= ENOUGH_PAUSES);
    }

    private static boolean mayAwaitARequest(StackCopy call) {
      return call.call().equals("recv")
          || (call.call().equals("futex") && call.registers().arguments()[TIMEOUT_OF_A_FUTEX] == 0);
    }

    /** For a loop with no call in it, the shallowest stack is the loop's own. */
    synchronized StackCopy pick() {
      if (blockedIn != null) {
        return blockedIn;
      }
      Comparator<StackCopy> byDepth =
          Comparator.comparingLong(copy -> copy.registers().stackPointer());
      return atCalls.isEmpty()
          ? Collections.max(atPauses, byDepth)
          : Collections.min(
              atCalls.values(),
              Comparator.<StackCopy>comparingInt(
                      copy -> MOST_TELLING_FIRST.indexOf(copy.call()) & 0xff)
                  .thenComparing(byDepth));
    }
  }

  @Override
  public void onPause(Tracee thread) {
    Samples samples = threads.computeIfAbsent(thread.id(), id -> new Samples());
    synchronized (samples) {
      if (samples.calls == 0 && samples.atPauses.size() < ENOUGH_PAUSES) {
        samples.atPauses.add(StackCopy.of(thread));
      }
    }
  }

  @Override
  public void onCall(SystemCall call) {
    Samples samples = threads.computeIfAbsent(call.thread().id(), id -> new Samples());
    synchronized (samples) {
      if (samples.calls++ >= 2 * ENOUGH_CALLS) {
        return;
      }
      // A call that a pause has cut short may go on under a number that hides what it was.
      samples.openCall =
          samples.atCalls.computeIfAbsent(
              List.of((long) call.number(), call.stackPointer()),
              key ->
                  call.number() == SystemCall.RESTART && !samples.atPauses.isEmpty()
                      ? samples.atPauses.get(0)
                      : StackCopy.of(call.thread()));
      samples.openSince = System.nanoTime();
    }
    call.atEnd(
        result -> {
          synchronized (samples) {
            samples.openCall = null;
          }
        });
  }

  List<ProcessDump> sample(Tracer tracer, Duration limit, List<String> hostPaths)
      throws IOException {
    tracer.add(this);
    List<StackCopy> picked = new ArrayList<>();
    Set<Integer> blocked = new HashSet<>();
    try {
      long deadline = System.nanoTime() + limit.toNanos();
      for (List<Samples> open = unknown();
          !open.isEmpty() && System.nanoTime() - deadline < 0;
          open = unknown()) {
        LockSupport.parkNanos(BLOCKED_NANOS / 2);
        for (Map.Entry<Integer, Samples> thread : threads.entrySet()) {
          if (thread.getValue().calls == 0) {
            tracer.pause(thread.getKey());
          }
        }
      }
      threads.forEach(
          (id, samples) -> {
            synchronized (samples) {
              if (samples.calls > 0 || !samples.atPauses.isEmpty()) {
                picked.add(samples.pick());
                blocked.addAll(samples.blockedIn != null ? List.of(id) : List.of());
              }
            }
          });
    } finally {
      tracer.remove(this);
    }
    List<ProcessDump> dumps = new ArrayList<>();
    picked.stream()
        .sorted(Comparator.comparingInt(StackCopy::thread))
        .collect(Collectors.groupingBy(StackCopy::pid, TreeMap::new, Collectors.toList()))
        .forEach(
            (pid, copies) -> {
              LoadedCode code = new LoadedCode(pid);
              List<StackCopy> wanted =
                  copies.stream()
                      .filter(copy -> code.mayBeInTheStacksCode(copy, hostPaths))
                      .toList();
              if (!wanted.isEmpty()) {
                dumps.add(code.dump(0, wanted, copy -> blocked.contains(copy.thread())));
              }
            });
    return dumps;
  }

  private List<Samples> unknown() {
    return threads.entrySet().stream()
        .filter(thread -> !thread.getValue().isKnown(thread.getKey(), gapOfSteps))
        .map(Map.Entry::getValue)
        .toList();
  }
}
