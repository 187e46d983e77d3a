package io.github.commskit.scenarios;

import io.github.commskit.Call;
import io.github.commskit.Capability;
import io.github.commskit.CommsScenario;
import io.github.commskit.FailureKind;
import io.github.commskit.Job;
import io.github.commskit.JobId;
import io.github.commskit.Rank;
import io.github.commskit.ResourceUse;
import io.github.commskit.Scenario;
import io.github.commskit.StackFailure;
import io.github.commskit.Unsupported;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;

/** Sparing use of the processor and of memory, which a correct stack may decline. */
@Tag("policy")
@CommsScenario(ranks = 2, parallel = true)
class ResourcePolicyScenario {
  private static final Duration WAIT = Duration.ofSeconds(2);
  private static final int CYCLES = 200;
  private static final int BATCHES_TO_TELL = 3;

  /** A heap or a compiler that is warming up grows for a while too. */
  private static final int MOST_BATCHES = 8;

  private static final int LEAST_BYTES_PER_CYCLE = 256;

  @Tag("alone")
  @Scenario(
      id = "policy.idle-cpu",
      checks = "A rank that waits 2 s for a late peer uses less than half a core.",
      needs = Capability.JOIN)
  void idleCpu(Job job) {
    Jobs.runWhole(job);
    JobId id = job.rank(0).root();
    Call join = job.rank(0).within(Jobs.holdTimeout(job).plus(WAIT)).beginJoin(id);
    requireIdle(job, join.rank(), "for a late peer");
    job.awaitAll(List.of(join, job.rank(1).beginJoin(id)));
    Jobs.finish(job, job.ranks());
  }

  @Tag("alone")
  @Scenario(
      id = "policy.idle-cpu",
      checks = "A rank that waits 2 s for a message uses less than half a core.",
      needs = Capability.TRANSPORT)
  void idleCpuOnTransport(Job job) {
    if (Link.isPolled(job)) {
      throw new Unsupported("the stack never waits: its caller polls it");
    }
    Link link = Link.open(job);
    link.use();
    Call read = link.in().beginRead(Link.USUAL_BYTES, Jobs.holdTimeout(job).plus(WAIT));
    requireIdle(job, read.rank(), "for a message");
    job.awaitAll(List.of(read, link.out().beginWrite(job.payload(Link.USUAL_BYTES))));
    link.close();
  }

  /** On a busy machine a thread that spins gets little of a core, but always wants one. */
  private static void requireIdle(Job job, Rank rank, String awaited) {
    job.settle();
    ResourceUse before = rank.process().resourceUse();
    long start = System.nanoTime();
    job.happensWithin("the end of the wait", WAIT, () -> false);
    ResourceUse after = rank.process().resourceUse();
    Duration wanted =
        after
            .cpuTime()
            .minus(before.cpuTime())
            .plus(after.runQueueTime())
            .minus(before.runQueueTime());
    long percent = 100 * wanted.toNanos() / (System.nanoTime() - start);
    if (percent >= 50) {
      throw new StackFailure(
          FailureKind.HANG,
          "idle-cpu",
          rank
              + " spins: it ran, or was ready to, for "
              + percent
              + "% of the time in which it waited "
              + awaited);
    }
  }

  @Scenario(
      id = "policy.steady-memory",
      checks = "Private memory does not go on growing over hundreds of jobs.",
      needs = Capability.ROOT)
  void steadyMemory(Job job) {
    requireSteady(job, "job", () -> Jobs.runWhole(job));
  }

  @Scenario(
      id = "policy.steady-memory",
      checks = "Private memory does not go on growing over hundreds of connections.",
      needs = Capability.TRANSPORT)
  void steadyMemoryOnTransport(Job job) {
    requireSteady(job, "connection", () -> Link.runWhole(job));
  }

  private static void requireSteady(Job job, String unit, Runnable cycle) {
    Map<Rank, List<Long>> sizes = new LinkedHashMap<>();
    job.ranks().forEach(rank -> sizes.put(rank, new ArrayList<>()));
    for (int batch = 0; batch <= MOST_BATCHES; batch++) {
      job.during(
          "in batch " + batch + " of " + CYCLES + " " + unit + "s",
          () -> IntStream.range(0, CYCLES).forEach(each -> cycle.run()));
      job.settle();
      sizes.forEach((rank, bytes) -> bytes.add(rank.process().resourceUse().privateBytes()));
      if (batch >= BATCHES_TO_TELL) {
        sizes.values().removeIf(bytes -> !growsAlike(lastGrowth(bytes)));
      }
      if (sizes.isEmpty()) {
        return;
      }
    }
    Map.Entry<Rank, List<Long>> first = sizes.entrySet().iterator().next();
    throw new StackFailure(
        FailureKind.LEAK,
        "steady-memory",
        first.getKey()
            + "'s private memory grows by about "
            + Math.round(lastGrowth(first.getValue()).getAverage() / CYCLES)
            + " bytes with each "
            + unit
            + ", in each of "
            + MOST_BATCHES
            + " batches of "
            + CYCLES);
  }

  private static LongSummaryStatistics lastGrowth(List<Long> sizes) {
    return IntStream.range(sizes.size() - BATCHES_TO_TELL, sizes.size())
        .mapToLong(index -> sizes.get(index) - sizes.get(index - 1))
        .summaryStatistics();
  }

  /** Noise may add to one batch, so the least growth is held against the average. */
  private static boolean growsAlike(LongSummaryStatistics growth) {
    return growth.getMin() >= (long) LEAST_BYTES_PER_CYCLE * CYCLES
        && growth.getMin() >= growth.getAverage() / 3;
  }
}
