package io.github.commskit.internal.model;

import io.github.commskit.Capability;
import io.github.commskit.Stack;
import io.github.commskit.internal.Text;
import io.github.commskit.internal.plan.Arguments;
import io.github.commskit.internal.plan.InvalidStep;
import io.github.commskit.internal.plan.Setup;
import io.github.commskit.internal.plan.Step;
import io.github.commskit.internal.plan.Value;
import io.github.commskit.internal.plan.Verb;
import io.github.commskit.wire.protocol.Answer;
import io.github.commskit.wire.protocol.Fields;
import io.github.commskit.wire.protocol.Status;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.TreeSet;
import java.util.function.IntFunction;
import java.util.stream.Stream;

/**
 * The state of a plan's ranks, as the requests, answers and faults so far imply it. It knows of the
 * stack only what that declares.
 */
public final class Model {
  /** SIGKILL and SIGSTOP. */
  private static final Set<Integer> UNCATCHABLE = Set.of(9, 19);

  /** After an error, their kernel goes on until the communicator is aborted. */
  private static final Set<Verb> RUN_A_KERNEL = Set.of(Verb.BARRIER, Verb.ALLREDUCE, Verb.EXCHANGE);

  private final Setup setup;
  private final Stack stack;
  private final JobRules jobs;
  private final CollectiveRules collectives;
  private final MessageRules messages;
  private final TransportRules transports;
  private final List<Request> open = new ArrayList<>();
  private final List<Injection> faults = new ArrayList<>();
  private final Set<Integer> dead = new TreeSet<>();

  /** The seed is that of the payloads. */
  Model(Setup setup, Stack stack, long seed) {
    SplittableRandom seeds = new SplittableRandom(seed);
    IntFunction<Payload> payloads = size -> new Payload(seeds.nextLong(), size);
    this.setup = setup;
    this.stack = stack;
    this.jobs = new JobRules(setup);
    this.collectives = new CollectiveRules(jobs, payloads);
    this.messages = new MessageRules(jobs, payloads);
    this.transports = new TransportRules(stack, payloads);
  }

  JobRules jobs() {
    return jobs;
  }

  TransportRules transports() {
    return transports;
  }

  List<Request> open() {
    return List.copyOf(open);
  }

  List<Request> openOf(int rank) {
    return open.stream().filter(request -> request.rank == rank).toList();
  }

  List<Injection> faults() {
    return List.copyOf(faults);
  }

  boolean isDead(int rank) {
    return dead.contains(rank);
  }

  private void requireAlive(int rank) {
    InvalidStep.unless(
        !isDead(rank),
        () -> Text.rank(rank) + " is dead; `" + rank + " restart` gives it a new process");
  }

  /** Throws {@link InvalidStep}, and has then changed nothing. */
  Request begin(int rank, Step step) {
    requireAlive(rank);
    List<Request> earlier = openOf(rank);
    InvalidStep.unless(
        earlier.isEmpty() || canAbort(rank, step),
        () -> earlier.get(0) + " is still open, and nothing can end it");
    InvalidStep.unless(
        setup.communicators()
            || step.verb().kind() != Verb.Kind.TRANSPORT
            || jobs.heldBy(rank).stream()
                .noneMatch(team -> team.stateOf(rank) == Team.State.FAILED),
        () ->
            Text.rank(rank)
                + " was aborted or had an error in its job, so only `leave` may follow");
    step.arguments()
        .find("as")
        .ifPresent(
            name ->
                InvalidStep.unless(
                    step.verb().kind() == Verb.Kind.TRANSPORT
                        ? jobs.find(name).isEmpty()
                        : !transports.knows(name),
                    () -> "the name `" + name + "` is taken"));
    Request request =
        switch (step.verb()) {
          case ROOT -> jobs.root(rank, step);
          case JOIN -> jobs.join(rank, step);
          case STATUS -> jobs.status(rank, step);
          case MEMBERS -> jobs.members(rank, step);
          case ABORT -> jobs.abort(rank, step);
          case LEAVE -> jobs.leave(rank, step);
          case ALLGATHER, BARRIER, ALLREDUCE, SPLIT, SHRINK -> collectives.begin(rank, step);
          case ENQUEUE ->
              step.arguments().has("to") || step.arguments().has("from")
                  ? messages.exchange(rank, step)
                  : collectives.begin(rank, step);
          case SEND -> messages.send(rank, step);
          case RECV -> messages.receive(rank, step);
          case EXCHANGE -> messages.exchange(rank, step);
          default -> transports.begin(rank, step);
        };
    for (Request ended : earlier) {
      ended.aborted = true;
      ended.mustEnd = () -> !request.isOpen();
    }
    open.add(request);
    request.scope.largest = Math.max(request.scope.largest, step.size() * step.count());
    spreadDoubt();
    return request;
  }

  /** Whether the step is an abort that may come while the rank's request is open. */
  boolean canAbort(int rank, Step step) {
    List<Request> earlier = openOf(rank);
    return step.verb() == Verb.ABORT
        && earlier.size() == 1
        && isAbortable(earlier.get(0))
        && step.arguments()
            .find(Arguments.SUBJECT)
            .orElse(earlier.get(0).subject())
            .equals(earlier.get(0).subject());
  }

  boolean isAbortable(Request request) {
    return request.scope instanceof Team team
        && (!stack.declares("abort-needs-nonblocking") || team.nonblocking.contains(request.rank))
        && !request.aborted
        && request.verb() != Verb.ABORT
        && request.verb() != Verb.LEAVE
        && stack.offers(Capability.ABORT);
  }

  /** Its timeout may run out, which is an error like any other. */
  void expire(Request request) {
    request.scope.inDoubt = true;
    spreadDoubt();
  }

  /** What is wrong with this {@code ok}, if anything. Ask before {@link #end}. */
  Optional<Violation> judge(Request request, Fields answer) {
    if (request.aborted) {
      return Optional.empty();
    }
    return request.hasAllItNeeds.getAsBoolean() ? request.check.apply(answer) : request.ifEarly;
  }

  boolean mayFail(Request request) {
    return hasOwnFault(request.rank) || (request.scope.inDoubt && request.verb() != Verb.ABORT);
  }

  void end(Request request, Answer answer) {
    open.remove(request);
    request.status = Optional.of(answer.status());
    if (answer.status() == Status.OK && !request.aborted) {
      request.onOk.accept(answer.fields());
    } else {
      request.onError.run();
      request.scope.inDoubt = true;
      if (setup.communicators()
          && RUN_A_KERNEL.contains(request.verb())
          && request.scope instanceof Team team) {
        team.hasQueuedWork = true;
      }
    }
    spreadDoubt();
  }

  /** Whether it would be a hang if no answer came now. */
  boolean isDue(Request request) {
    if (standsStill(request.rank) || isBehindQueuedWork(request)) {
      return false;
    }
    return request.mustEnd.getAsBoolean()
        || switch (request.dependence) {
          case ON_NOTHING -> true;
          case ON_ITS_PROCESS -> !hasOwnFault(request.rank);
          // What is wrong with a job does not keep its ranks from leaving it together.
          case ON_PEERS ->
              (!request.scope.inDoubt || (request.verb() == Verb.LEAVE && !setup.communicators()))
                  && request.ready.getAsBoolean()
                  && isUndisturbed(request.scope);
        };
  }

  /** A stack may wait for all work on the GPU whenever it frees memory. */
  private boolean isBehindQueuedWork(Request request) {
    return jobs.heldBy(request.rank).stream()
        .anyMatch(
            team ->
                team.hasQueuedWork
                    && !team.aborted.contains(request.rank)
                    && !team.equals(request.scope));
  }

  boolean isUndisturbed(Scope scope) {
    return faults.stream()
        .noneMatch(fault -> fault.effect != Injection.Effect.NONE && fault.reaches(scope, setup));
  }

  boolean standsStill(int rank) {
    return faults.stream().anyMatch(fault -> fault.rank() == rank && fault.stopsTheProcess());
  }

  private boolean hasOwnFault(int rank) {
    return faults.stream()
        .anyMatch(
            fault ->
                fault.effect == Injection.Effect.BREAKS
                    && !fault.stopsTheProcess()
                    && (fault.rank() == rank
                        || (fault.isOnTheHost() && setup.shareAHost(fault.rank(), rank))));
  }

  /** Throws {@link InvalidStep}, and has then changed nothing. */
  Injection inject(int rank, Step step) {
    Verb verb = step.verb();
    if (verb.kind() != Verb.Kind.HOST && verb != Verb.RESTART) {
      requireAlive(rank);
    }
    InvalidStep.unless(
        verb.kind() == Verb.Kind.HOST
            || faults.stream()
                .noneMatch(fault -> fault.rank() == rank && fault.step().verb() == Verb.KILL_AT),
        () -> Text.rank(rank) + " may be dead by now; `undo` its `kill-at` first");
    InvalidStep.unless(
        !standsStill(rank) || (verb != Verb.QUIT && verb != Verb.SIGNAL),
        () -> Text.rank(rank) + " is frozen or held");
    InvalidStep.unless(
        verb != Verb.SIGNAL || !UNCATCHABLE.contains(step.arguments().number("SIGNAL")),
        () -> "no process can handle this signal; use `kill` or `freeze`");
    InvalidStep.unless(
        verb != Verb.QUIT || openOf(rank).isEmpty(), () -> Text.rank(rank) + " has a request open");
    List<Integer> peers =
        step.arguments()
            .ranks("from")
            .orElse(setup.all().stream().filter(other -> other != rank).toList());
    InvalidStep.unless(
        !List.of(Verb.PARTITION, Verb.CUT_RDMA, Verb.HOLD_HANDSHAKES, Verb.SILENCE_ARP)
                .contains(verb)
            || (!peers.isEmpty() && peers.stream().noneMatch(peer -> setup.shareAHost(rank, peer))),
        () -> "this fault is between ranks of different hosts");
    Injection fault =
        new Injection(
            rank, step, verb == Verb.STRAY ? subjectOfStray(rank, step) : Optional.empty(), stack);
    if (verb == Verb.KILL || verb == Verb.QUIT || verb == Verb.RESTART) {
      die(rank);
    }
    if (verb == Verb.RESTART) {
      dead.remove(rank);
    }
    if (verb == Verb.STRAY) {
      for (Link link : transports.links()) {
        if (link.listener().rank == rank) {
          link.inDoubt |= !link.isEstablished();
          link.visited |= link.inDoubt && mayPassForAPeer(step.arguments().text("STRAY"));
        }
      }
    }
    if (step.lasts()) {
      faults.add(fault);
    }
    transports.links().forEach(link -> link.writerLost &= isUndisturbed(link));
    spreadDoubt();
    return fault;
  }

  /** A stack that is known only by the cookie in its handle has not promised NCCL's whole hello. */
  private boolean mayPassForAPeer(String stray) {
    return Value.STRAYS_WITH_A_HANDSHAKE.contains(stray)
        && (stack.wire().isEmpty() || !List.of("cookie-only", "wrong-type").contains(stray));
  }

  /** The named job or listener, or else the rank's latest. */
  private Optional<String> subjectOfStray(int rank, Step step) {
    List<String> known =
        Stream.concat(
                jobs.teams().stream()
                    .filter(team -> team.hasId && team.members.contains(rank))
                    .map(team -> team.name),
                transports.links().stream()
                    .filter(link -> link.listener().rank == rank && link.listener().works)
                    .map(link -> link.name))
            .toList();
    Optional<String> subject =
        step.arguments().find("of").or(() -> known.stream().reduce((earlier, later) -> later));
    InvalidStep.unless(
        subject.map(known::contains).orElse(true),
        () -> Text.rank(rank) + " has no job or listener `" + subject.orElseThrow() + "`");
    InvalidStep.unless(
        subject.isPresent()
            || !Value.STRAYS_WITH_A_HANDSHAKE.contains(step.arguments().text("STRAY")),
        () ->
            "this stray begins the handshake of a job or a listener, and "
                + Text.rank(rank)
                + " has none");
    return subject;
  }

  /** Its process has gone. Faults of that process are for the caller to undo. */
  void die(int rank) {
    dead.add(rank);
    openOf(rank).forEach(request -> request.status = Optional.of(Status.ERROR));
    open.removeIf(request -> request.rank == rank);
    for (Link link : transports.links()) {
      link.writerLost |=
          !link.inDoubt
              && link.isEstablished()
              && isUndisturbed(link)
              && link.madeBy(Verb.CONNECT).get(0).rank == rank;
      link.inDoubt |= link.ranks.contains(rank);
      link.ends.stream().filter(end -> end.rank == rank).forEach(end -> end.closed = true);
    }
    transports.uncountable.remove(rank);
    for (Team team : jobs.teams()) {
      team.inDoubt |= team.ranks.contains(rank);
      if (team.isHeldBy(rank)) {
        team.set(rank, Team.State.GONE);
      }
    }
    spreadDoubt();
  }

  /** A delay that has lasted so long that a timer of the stack's may have run out. */
  void outlast(Injection fault) {
    if (fault.effect == Injection.Effect.DELAYS) {
      fault.effect = Injection.Effect.BREAKS;
      spreadDoubt();
    }
  }

  void undo(Injection fault) {
    faults.remove(fault);
  }

  /** Doubt stays with a job or a connection, also when its cause has gone. */
  private void spreadDoubt() {
    open.stream()
        .filter(request -> request.mustFail.getAsBoolean() || isBehindQueuedWork(request))
        .forEach(request -> request.scope.inDoubt = true);
    for (Scope scope :
        Stream.of(
                jobs.teams().stream(),
                transports.links().stream(),
                open.stream().map(request -> request.scope))
            .<Scope>flatMap(some -> some)
            .toList()) {
      scope.inDoubt |=
          faults.stream()
              .anyMatch(
                  fault ->
                      (fault.effect == Injection.Effect.BREAKS || fault.isTooSlowFor(scope.largest))
                          && fault.reaches(scope, setup));
    }
    // Until all have their answers, a child is the work of its parent.
    for (Team child : jobs.teams()) {
      child
          .origin
          .filter(
              round ->
                  !round.isFull()
                      || round.entered().values().stream()
                          .anyMatch(request -> !request.status.equals(Optional.of(Status.OK))))
          .ifPresent(
              round -> {
                Scope parent = round.entered().values().iterator().next().scope;
                parent.inDoubt |= child.inDoubt;
                child.inDoubt = parent.inDoubt;
              });
    }
  }

  boolean reaches(Injection fault, Scope scope) {
    return fault.reaches(scope, setup);
  }
}
