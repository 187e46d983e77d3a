package io.github.commskit.scenarios;

import io.github.commskit.Call;
import io.github.commskit.Connection;
import io.github.commskit.Fault;
import io.github.commskit.Job;
import io.github.commskit.Listener;
import io.github.commskit.Rank;
import io.github.commskit.SystemCallFault;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.function.Consumer;

/**
 * A connection from rank 0 to rank 1. Run it under {@link FailingConnect#expectIn} if it may fail.
 */
record LinkWorkload(Job job, Duration patience) implements Workload {
  /** More than a socket's reader takes in before it has read. */
  private static final int BLOCKING_BYTES = 1 << 20;

  private static final Duration LEAST_PATIENCE = Duration.ofMillis(300);

  LinkWorkload(Job job) {
    this(job, Jobs.shortTimeout(job));
  }

  /**
   * One whose attempts wait a few times as long as a traced connection takes, since emulation
   * stretches a timeout far more.
   */
  static LinkWorkload measured(Job job) {
    Link.runWhole(job);
    List<SystemCallFault> tracing =
        job.ranks().list().stream()
            .map(rank -> rank.process().systemCalls("verbs").record())
            .toList();
    long start = System.nanoTime();
    Link.runWhole(job);
    Duration ample =
        Duration.ofNanos(System.nanoTime() - start).multipliedBy(2).plus(LEAST_PATIENCE);
    tracing.forEach(Fault::undo);
    return new LinkWorkload(job, Collections.min(List.of(ample, Jobs.shortTimeout(job))));
  }

  @Override
  public Runnable setUp() {
    return Link.open(job)::useAndClose;
  }

  @Override
  public void runWithWaits(Consumer<Rank> meanwhile) {
    runWithWaits(Link.prepare(job, job.rank(0), job.rank(1)), Jobs.holdTimeout(job), meanwhile);
  }

  private void runWithWaits(Link link, Duration toAccept, Consumer<Rank> meanwhile) {
    Workload.letWait(job, link.in().beginOpen(toAccept), meanwhile, link.out()::beginOpen);
    byte[] sent = job.payload(Link.USUAL_BYTES);
    Call read = link.in().beginRead(sent.length, Jobs.holdTimeout(job));
    Workload.letWait(job, read, meanwhile, () -> link.out().beginWrite(sent));
    link.requireSame("`read`", read.data(), sent);
    link.useAndClose();
  }

  /** The same for ranks whose every call is traced. */
  void runTracedWithWaits() {
    Link link = Link.prepare(job, Link.traced(job, 0), Link.traced(job, 1));
    runWithWaits(link, job.scaled(Jobs.holdTimeout(job)), rank -> {});
  }

  /** Has a write wait for room, which only a socket's can. */
  void runWithAFullSocket() {
    if (!job.stack().usesRdma()) {
      Link link = Link.open(job);
      byte[] sent = job.payload(BLOCKING_BYTES);
      Call write = link.out().beginWrite(sent, Jobs.holdTimeout(job));
      job.settle();
      Call read = link.in().beginRead(sent.length, job.timeout());
      job.awaitAll(List.of(write, read));
      link.requireSame("`read`", read.data(), sent);
      link.close();
    }
  }

  @Override
  public boolean attempt() {
    return attempt(connect -> {}, FailingConnect::finish);
  }

  @Override
  public void attemptBriefly(Consumer<FailingConnect> whenSlow) {
    attempt(
        connect -> {},
        connect -> {
          if (connect.isSlow()) {
            whenSlow.accept(connect);
          } else {
            connect.finish();
          }
        });
  }

  /**
   * A connector may load its library first, which takes seconds under tracing and emulation. An
   * accept that had timed out by then would never meet it. An acceptor does that in its listen.
   */
  @Override
  public void attemptWithNew(Rank rank) {
    if (rank.index() != 0) {
      attempt();
      return;
    }
    SystemCallFault calls = rank.process().systemCalls().record();
    attempt(
        connect ->
            job.happensWithin(
                "the connector's first socket call",
                job.timeout(),
                () -> connect.hasEnded() || !calls.sites().isEmpty()),
        FailingConnect::finish);
    calls.undo();
  }

  private boolean attempt(Consumer<Call> beforeAccept, Consumer<FailingConnect> finish) {
    return job.rank(1)
        .tryListen()
        .filter(listener -> attemptLink(listener, beforeAccept, finish))
        .isPresent();
  }

  private boolean attemptLink(
      Listener listener, Consumer<Call> beforeAccept, Consumer<FailingConnect> finish) {
    FailingConnect connect = FailingConnect.begin(job, job.rank(0), listener.handle(), patience);
    beforeAccept.accept(connect.call());
    Connection in = listener.nextConnection();
    Call accept = in.beginOpen(patience);
    if (allSucceed(List.of(accept))
        && connect.call().endsWithin(patience)
        && connect.call().succeeds()) {
      return attemptTransfer(new Link(job, listener, connect.connection(), in));
    }
    Link.abandonInPlace(job, in, accept);
    listener.discard();
    finish.accept(connect);
    return false;
  }

  private boolean attemptTransfer(Link link) {
    byte[] sent = job.payload(Link.USUAL_BYTES);
    Call write = link.out().beginWrite(sent, patience);
    Call read = link.in().beginRead(sent.length, patience);
    boolean worked = allSucceed(List.of(write, read));
    if (read.hasEnded() && read.succeeds()) {
      link.requireSame("`read`", read.data(), sent);
    }
    // Closing the side that has answered frees the other, if that is blocked.
    if (write.hasEnded()) {
      link.out().discard();
      Link.abandonInPlace(job, link.in(), read);
    } else {
      Link.abandonInPlace(job, link.in(), read);
      Link.abandonInPlace(job, link.out(), write);
    }
    link.listener().discard();
    return worked;
  }

  private boolean allSucceed(List<Call> calls) {
    return Jobs.stillOpenAfter(job, calls, patience).isEmpty()
        && calls.stream().allMatch(Call::succeeds);
  }
}
