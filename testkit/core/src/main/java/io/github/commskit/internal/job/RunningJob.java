package io.github.commskit.internal.job;

import io.github.commskit.Call;
import io.github.commskit.Job;
import io.github.commskit.Rank;
import io.github.commskit.Ranks;
import io.github.commskit.Stack;
import io.github.commskit.StackFailure;
import io.github.commskit.internal.Closer;
import io.github.commskit.internal.Directories;
import io.github.commskit.internal.KitException;
import io.github.commskit.internal.Text;
import io.github.commskit.internal.fault.Faults;
import io.github.commskit.internal.observe.Quiet;
import io.github.commskit.internal.observe.RdmaRecord;
import io.github.commskit.internal.session.EvidenceFile;
import io.github.commskit.internal.session.Watch;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Random;
import java.util.function.BooleanSupplier;
import java.util.stream.IntStream;
import org.opentest4j.TestAbortedException;

/** A scenario's job, from before its first process until all is undone. */
public final class RunningJob implements Job, AutoCloseable {
  private static final Duration POLL_INTERVAL = Duration.ofMillis(5);

  private static final Duration LONGEST_SILENCE = Duration.ofSeconds(10);

  private final JobPlan plan;
  private final Stage stage;
  private final Crew crew;
  private final Closer closer = new Closer();
  private final Deque<String> circumstances = new ArrayDeque<>();
  private final IdentityHashMap<Throwable, String> circumstancesOfFailures =
      new IdentityHashMap<>();
  private long lastHeardNanos = System.nanoTime();
  private boolean explained;

  public RunningJob(JobPlan plan) {
    this.plan = plan;
    EvidenceFile transcript =
        closer.add(new EvidenceFile(plan.evidence().resolve("transcript.log")));
    Path shared = plan.program().newSharedDirectory();
    closer.onClose(() -> Directories.delete(shared));
    Random random = new Random(plan.settings().seed() * 0x9E3779B97F4A7C15L + plan.id().hashCode());
    this.stage =
        new Stage(
            plan, new Watch(), closer.add(new Faults(transcript)), transcript, random, shared);
    this.crew = closer.add(new Crew(stage));
    if (plan.stack().usesRdma()) {
      closer.add(RdmaRecord.begin(plan.nodes(), plan.evidence().resolve("rdma-counters.json")));
    }
  }

  static void awaitEach(List<Call> calls) {
    SentCall.awaitAll(calls.stream().map(SentCall.class::cast).toList());
  }

  @Override
  public int size() {
    return plan.nodes().size();
  }

  @Override
  public Rank rank(int index) {
    return seated(index);
  }

  private SeatedRank seated(int index) {
    if (index < 0 || index >= size()) {
      throw new IllegalArgumentException("a job of " + size() + " has no rank " + index);
    }
    return new SeatedRank(stage, crew.seats().get(index), timeout());
  }

  @Override
  public Ranks ranks() {
    return ranks(IntStream.range(0, size()).toArray());
  }

  @Override
  public Ranks ranks(int... indexes) {
    return new RankSet(stage, Arrays.stream(indexes).mapToObj(this::seated).toList(), false);
  }

  @Override
  public Stack stack() {
    return plan.stack();
  }

  @Override
  public Duration timeout() {
    return plan.timeout();
  }

  @Override
  public Duration scaled(Duration duration) {
    return duration.multipliedBy(plan.slowdown());
  }

  @Override
  public Random random() {
    return stage.random();
  }

  @Override
  public byte[] payload(int bytes) {
    return stage.payload(bytes);
  }

  @Override
  public void awaitAll(List<Call> calls) {
    awaitEach(calls);
  }

  @Override
  public boolean happensWithin(String name, Duration limit, BooleanSupplier condition) {
    return stage.watch().poll(name, limit, POLL_INTERVAL, condition);
  }

  @Override
  public void settle() {
    Quiet.await(
        stage.watch(), crew.running().stream().map(Seat::subject).toList(), plan.slowdown());
  }

  @Override
  public void during(String circumstance, Runnable part) {
    circumstances.addLast(circumstance);
    stage.transcript().note("kit # " + circumstance);
    if (System.nanoTime() - lastHeardNanos > LONGEST_SILENCE.toNanos()) {
      lastHeardNanos = System.nanoTime();
      plan.program().workshop().progress().accept("  still in " + plan.id() + ": " + circumstance);
    }
    try {
      part.run();
    } catch (AssertionError failure) {
      circumstancesOfFailures.putIfAbsent(failure, String.join(", ", circumstances));
      throw failure;
    } finally {
      circumstances.removeLast();
    }
  }

  /**
   * Gives what the scenario should end with, having thrown this. A rank's death comes first, since
   * it is the likely cause of whatever its peers did next.
   */
  public Throwable explain(Throwable thrown) {
    explained = true;
    if (!(thrown instanceof AssertionError) && stage.watch().trouble().isEmpty()) {
      return thrown;
    }
    List<String> findings;
    try {
      findings = Inquest.hold(crew.running(), plan.evidence().resolve("ranks.txt"));
    } catch (KitException | TestAbortedException e) {
      if (!plan.outsider().isConnected()) {
        // The runtime has gone, and may have taken the ranks' network with it.
        return e;
      }
      findings = List.of("the ranks' state could not be saved: " + e.getMessage());
    }
    Throwable cause = stage.watch().trouble().orElse(thrown);
    if (!(cause instanceof AssertionError)) {
      return cause;
    }
    List<String> lines = new ArrayList<>();
    Optional.ofNullable(circumstancesOfFailures.get(thrown)).ifPresent(lines::add);
    lines.addAll(findings);
    StackFailure failure =
        new StackFailure(
            Objects.requireNonNullElse(cause.getMessage(), cause.toString()).strip()
                + Text.below(lines),
            cause);
    stage
        .transcript()
        .note(
            "kit # failed: " + String.valueOf(failure.getMessage()).lines().findFirst().orElse(""));
    return failure;
  }

  /** Fails a scenario that has passed so far if one of its ranks has died meanwhile. */
  public void finish() {
    if (!explained) {
      List<Seat> running = crew.running();
      // An exit is announced only after the rank's last output, so ask who is still there.
      if (running.stream().anyMatch(seat -> seat.subject().isGone())) {
        stage.watch().await(timeout(), () -> false);
      }
      stage.watch().throwTrouble();
    }
    crew.dismiss();
    if (!failedSteps.isEmpty()) {
      throw new StackFailure(String.join("\n", failedSteps));
    }
  }

  @Override
  public void close() {
    closer.close();
  }

  private final List<String> failedSteps = new ArrayList<>();

  @Override
  public boolean step(String circumstance, Runnable part) {
    try {
      during(circumstance, part);
      return true;
    } catch (AssertionError failure) {
      failedSteps.add(String.valueOf(explain(failure).getMessage()));
      explained = false;
      crew.running().forEach(seat -> seat.session().release());
      plan.nodes()
          .forEach(node -> node.agent().call(new io.github.commskit.wire.agent.Command.Reset()));
      stage.faults().close();
      stage.watch().clear();
      crew.seats().forEach(Seat::restart);
      return false;
    }
  }

  @Override
  public void note(String text) {
    stage.transcript().note("kit # note: " + text);
  }
}
