package io.github.commskit.internal.replay;

import io.github.commskit.Capability;
import io.github.commskit.FailureKind;
import io.github.commskit.Fault;
import io.github.commskit.Handshake;
import io.github.commskit.Host;
import io.github.commskit.Job;
import io.github.commskit.JobId;
import io.github.commskit.PacketFault;
import io.github.commskit.Rank;
import io.github.commskit.RankProcess;
import io.github.commskit.Ranks;
import io.github.commskit.Stray;
import io.github.commskit.StrayVisit;
import io.github.commskit.SystemCallFault;
import io.github.commskit.SystemCalls;
import io.github.commskit.Unsupported;
import io.github.commskit.internal.Text;
import io.github.commskit.internal.model.Driver;
import io.github.commskit.internal.model.Injection;
import io.github.commskit.internal.plan.Arguments;
import io.github.commskit.internal.plan.Setup;
import io.github.commskit.internal.plan.Step;
import io.github.commskit.internal.plan.Verb;
import io.github.commskit.internal.process.Symptom;
import io.github.commskit.internal.request.RawCall;
import io.github.commskit.wire.protocol.Fields;
import java.time.Duration;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;

/** Sets the faults of a plan's steps, and remembers which of them found nothing to act on. */
final class PlanFaults {
  /** A stack's shortest timers are a few times as long. */
  private static final Duration LONG = Duration.ofSeconds(1);

  private static final Set<Verb> DROP_PACKETS =
      Set.of(Verb.PARTITION, Verb.HOLD_HANDSHAKES, Verb.SILENCE_ARP);

  private static final Fault NOTHING_TO_UNDO = () -> {};

  private final Job job;
  private final Setup setup;
  private final Map<Step, Boolean> hits = new LinkedHashMap<>();

  /** By rank: any recording finds a second close, which often comes after a fault has ended. */
  private final Map<Integer, Fault> closeChecks = new HashMap<>();

  private final boolean countsHits;
  private boolean startsTransports;
  private boolean slowedAnswers;

  /** Counting the packets of a fault costs a process, which a search does without. */
  PlanFaults(Job job, Setup setup, boolean countsHits) {
    this.job = job;
    this.setup = setup;
    this.countsHits = countsHits;
  }

  /**
   * Has each process start its transport before any fault, from now on. NCCL never tries an init
   * again that has failed, so no plugin need survive that.
   */
  void startTransports() {
    if (!startsTransports) {
      startsTransports = true;
      job.ranks().forEach(rank -> rank.listen().close());
    }
  }

  /** Whether a fault of this plan may make a right answer slow, as when TCP waits to resend. */
  boolean mayHaveSlowedAnswers() {
    return slowedAnswers;
  }

  void endPlan() {
    slowedAnswers = false;
    List.copyOf(closeChecks.keySet()).forEach(this::endCloseCheck);
  }

  private void endCloseCheck(int rank) {
    Fault recording = closeChecks.remove(rank);
    if (recording != null) {
      recording.undo();
      RawCall.throwFirstFailure(job.rank(rank));
    }
  }

  Optional<Step> firstWithNoEffect() {
    return hits.entrySet().stream()
        .filter(step -> !step.getValue())
        .map(Map.Entry::getKey)
        .findFirst();
  }

  /** {@code reference} has the id or the handle of what a stray is about. */
  Driver.InForce inject(Injection injection, Fields reference) {
    Step step = injection.step();
    Rank rank = job.rank(injection.rank());
    long start = System.nanoTime();
    // The end of a delay drops the packets that it holds.
    slowedAnswers |= step.verb() == Verb.LOSE || step.verb() == Verb.DELAY;
    // The ranks of a new communicator exchange much data of their own.
    slowedAnswers |= step.verb() == Verb.SHORTEN && job.stack().offers(Capability.COMMUNICATORS);
    if (step.verb() == Verb.FAIL) {
      closeChecks.computeIfAbsent(rank.index(), any -> rank.process().systemCalls("bind").record());
    }
    Fault fault =
        switch (step.verb().kind()) {
          case HOST -> onHost(rank, step);
          case CALL -> inCalls(rank, step);
          default ->
              step.verb() == Verb.STRAY ? visit(rank, step, reference) : onProcess(rank, step);
        };
    return new Driver.InForce() {
      @Override
      public boolean hasLastedLong() {
        return System.nanoTime() - start > job.scaled(LONG).toNanos();
      }

      @Override
      public boolean hasKilled() {
        return step.verb() == Verb.KILL_AT && ((SystemCallFault) fault).hits() > 0;
      }

      @Override
      public void undo() {
        fault.undo();
        // A connection that has waited long resends seldom, and a later request may share it.
        slowedAnswers |= DROP_PACKETS.contains(step.verb()) && hasLastedLong();
        // A stack that asks no resolver is right.
        if (countsHits
            && step.verb() != Verb.SILENCE_RESOLVER
            && fault instanceof PacketFault packets) {
          hits.merge(step, packets.packets() > 0, Boolean::logicalOr);
        } else if (countsHits && fault instanceof SystemCallFault calls) {
          hits.merge(step, calls.hits() > 0, Boolean::logicalOr);
        }
      }
    };
  }

  private Fault onHost(Rank rank, Step step) {
    Arguments arguments = step.arguments();
    Host host = rank.host();
    Ranks peers =
        arguments
            .ranks("from")
            .map(ranks -> job.ranks(ranks.stream().mapToInt(Integer::intValue).toArray()))
            .orElse(job.ranks());
    return switch (step.verb()) {
      case PARTITION -> host.partitionFrom(peers);
      case CUT_RDMA -> host.cutRdmaFrom(peers);
      case HOLD_HANDSHAKES -> host.holdHandshakesFrom(peers.list().get(0));
      case LOSE -> host.losePackets(arguments.number("PERCENT"));
      case RATE -> host.limitRate(arguments.number("KBITS"));
      case DELAY -> host.delay(Duration.ofMillis(arguments.number("MS")));
      case SILENCE_RESOLVER -> host.silenceResolver();
      case SILENCE_ARP -> host.silenceArp();
      case SYSCTL ->
          host.setSysctl(arguments.text("SYSCTL"), arguments.text("SETTING").replace(',', ' '));
      case INTERFACE -> host.addInterface(arguments.text("INTERFACE"), arguments.text("NETWORK"));
      case OWN_NAME -> host.mapOwnName(arguments.text("ADDRESS"));
      case NO_IPV4 -> host.removeIpv4();
      default -> throw new IllegalStateException(step.verb() + " is no fault of a host");
    };
  }

  private static Fault inCalls(Rank rank, Step step) {
    Arguments arguments = step.arguments();
    SystemCalls named =
        rank.process().systemCalls(arguments.find("CALL").stream().toArray(String[]::new));
    SystemCalls placed =
        arguments
            .find("on")
            .map(socket -> named.on(socket.contains("socket") ? socket.replace('-', ' ') : socket))
            .orElse(named);
    SystemCalls calls = arguments.has("nth") ? placed.nth(arguments.number("nth")) : placed;
    return switch (step.verb()) {
      case HOLD -> calls.hold();
      case FAIL -> arguments.find("with").map(calls::fail).orElseGet(calls::fail);
      case KILL_AT -> calls.kill();
      case INTERRUPT -> calls.interrupt();
      case SHORTEN -> calls.shorten(arguments.number("to"));
      default -> throw new IllegalStateException(step.verb() + " is no fault in calls");
    };
  }

  private Fault onProcess(Rank rank, Step step) {
    RankProcess process = rank.process();
    Arguments arguments = step.arguments();
    switch (step.verb()) {
      case FREEZE -> {
        return process.freeze();
      }
      case DESCRIPTORS -> {
        return process.limitDescriptors(arguments.number("SPARE"));
      }
      case MEMLOCK -> {
        return process.limitLockedMemory(1024L * arguments.number("KIB"));
      }
      case HOLD_SOCKETS -> {
        try {
          return process.holdSocketCopies();
        } catch (Unsupported noSocket) {
          hits.put(step, false);
        }
      }
      case SIGNAL -> process.signal(arguments.number("SIGNAL"));
      case QUIT -> {
        // LeakSanitizer cannot run in a process that is traced.
        endCloseCheck(rank.index());
        if (!process.quit()) {
          throw new Symptom(rank.index(), "its exit")
              .toFailure(
                  FailureKind.HANG,
                  rank + " hangs: it did not exit on `quit` within " + Text.seconds(job.timeout()));
        }
        process.restart();
      }
      default -> {
        endCloseCheck(rank.index());
        process.restart();
        Fault lasting = step.lasts() ? untilTheEnd(rank, arguments) : NOTHING_TO_UNDO;
        if (startsTransports && step.verb() == Verb.RESTART) {
          rank.listen().close();
        }
        return lasting;
      }
    }
    return NOTHING_TO_UNDO;
  }

  /** What only a new process can get. */
  private static Fault untilTheEnd(Rank rank, Arguments arguments) {
    Fault address = arguments.has("ipv6") ? rank.host().useIpv6() : NOTHING_TO_UNDO;
    rank.process().inheritDescriptors(arguments.number("inheriting", 0));
    return () -> {
      address.undo();
      rank.process().inheritDescriptors(0);
    };
  }

  private Fault visit(Rank rank, Step step, Fields reference) {
    Stray plain = strayOf(step.arguments().text("STRAY"), () -> handshakeOf(rank, reference));
    Stray timed = step.arguments().has("late") ? plain.late() : plain;
    Stray stray = step.arguments().has("stay") ? timed.then(Stray.Ending.STAY) : timed;
    List<StrayVisit> visits =
        rank.process().listeners().stream().flatMap(port -> port.tryVisit(stray).stream()).toList();
    hits.merge(step, !visits.isEmpty(), Boolean::logicalOr);
    job.settle();
    return () -> visits.forEach(StrayVisit::leave);
  }

  private static Stray strayOf(String word, Supplier<Handshake> handshake) {
    return switch (word) {
      case "close" -> Stray.close();
      case "reset" -> Stray.reset();
      case "silent" -> Stray.silent();
      case "partial" -> Stray.partial();
      case "wrong-cookie" -> Stray.wrongCookie();
      case "junk" -> Stray.junk();
      case "http" -> Stray.httpGet();
      case "cookie-only" -> handshake.get().cookieOnly();
      case "wrong-type" -> handshake.get().wrongType();
      case "hello-only" -> handshake.get().helloOnly();
      case "bad-length" -> handshake.get().badLength();
      case "bad-rank" -> handshake.get().badRank();
      default -> throw new IllegalStateException(word + " is no stray");
    };
  }

  private Handshake handshakeOf(Rank rank, Fields reference) {
    if (reference.has("handle")) {
      return Handshake.of(job.stack(), RawCall.listener(rank, reference.bytes("handle")));
    } else if (!reference.has("id")) {
      throw new Unsupported(
          "a job at a fixed address has no id, from which a stray could take its cookie");
    }
    return Handshake.of(job.stack(), JobId.of(reference.bytes("id"), setup.ranks()));
  }
}
