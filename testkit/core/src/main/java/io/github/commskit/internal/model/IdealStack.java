package io.github.commskit.internal.model;

import io.github.commskit.internal.plan.Verb;
import io.github.commskit.wire.protocol.Answer;
import io.github.commskit.wire.protocol.Fields;
import io.github.commskit.wire.protocol.Status;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;

/** A stack that answers as soon as it can, and with {@code ok} wherever that is allowed. */
final class IdealStack implements Driver {
  private final Supplier<Model> model;
  private final Map<Request, Status> forced = new HashMap<>();

  IdealStack(Supplier<Model> model) {
    this.model = model;
  }

  @Override
  public void send(Request request) {}

  @Override
  public Optional<Answer> answer(Request request) {
    Model now = model.get();
    boolean ready = request.ready.getAsBoolean();
    boolean canEnd =
        !now.standsStill(request.rank)
            && (request.dependence != Request.Dependence.ON_PEERS
                || request.verb() == Verb.LEAVE
                || (ready
                    && now.faults().stream()
                        .noneMatch(
                            fault ->
                                fault.effect == Injection.Effect.DELAYS
                                    && now.reaches(fault, request.scope))));
    return Optional.ofNullable(forced.get(request))
        .or(
            () ->
                Optional.of(request.mustFail.getAsBoolean() ? Status.ERROR : Status.OK)
                    .filter(status -> canEnd))
        .map(
            status ->
                status == Status.OK
                    ? Answer.ok(0, Fields.NONE.with("state", ready ? "ready" : "busy"))
                    : Answer.error(0, ""));
  }

  @Override
  public boolean hasExpired(Request request) {
    return false;
  }

  @Override
  public void await(Request request, Status expected) {
    if (answer(request).isEmpty()) {
      forced.put(request, expected);
    }
  }

  @Override
  public void awaitIfItComes(Request request) {}

  @Override
  public void pause(Request request) {}

  @Override
  @SuppressWarnings("ReturnValueIgnored") // It is ready when it is first asked.
  public void repeat(int rank, BooleanSupplier untilReady) {
    untilReady.getAsBoolean();
  }

  @Override
  public void settle() {}

  @Override
  public void sleep(Duration duration) {}

  @Override
  public InForce inject(Injection fault) {
    return new InForce() {
      @Override
      public boolean hasLastedLong() {
        return false;
      }

      @Override
      public boolean hasKilled() {
        return fault.step().verb() == Verb.KILL_AT;
      }

      @Override
      public void undo() {}
    };
  }

  @Override
  public void refuse(Request request) {}

  @Override
  public void check(Request request, Supplier<Optional<Violation>> check) {}

  @Override
  public void note(String text) {}

  @Override
  public void endPlan() {}
}
