package io.github.commskit.internal.model;

import io.github.commskit.internal.Text;
import io.github.commskit.internal.plan.Arguments;
import io.github.commskit.internal.plan.Step;
import io.github.commskit.internal.plan.Verb;
import io.github.commskit.wire.protocol.Fields;
import io.github.commskit.wire.protocol.Status;
import java.util.List;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;

/** One rank's part of a step, and what the rules demand of it. */
public final class Request {
  /** When its answer can be demanded. */
  enum Dependence {
    /** Once all that it waits for has come, if nothing is wrong in its scope. */
    ON_PEERS,
    /** At once, unless its own process has a fault. */
    ON_ITS_PROCESS,
    /** At once, if its process can run. It is an abort or a close. */
    ON_NOTHING
  }

  final int rank;
  final Step step;
  final Scope scope;
  Dependence dependence = Dependence.ON_PEERS;
  Supplier<Fields> fields = () -> Fields.NONE;

  /** All that it waits for has come. */
  BooleanSupplier ready = () -> true;

  /** It must end now, whatever else has happened. */
  BooleanSupplier mustEnd = () -> false;

  /** What an {@code ok} would be made of has come. */
  BooleanSupplier hasAllItNeeds = () -> true;

  /** What is wrong with an {@code ok} before that. */
  Optional<Violation> ifEarly = Optional.empty();

  /** Its only right answer is an error. */
  BooleanSupplier mustFail = () -> false;

  Function<Fields, Optional<Violation>> check = answer -> Optional.empty();
  Consumer<Fields> onOk = answer -> {};
  Runnable onError = () -> {};

  /** The steps that it waits for. */
  Supplier<List<Step>> wants = List::of;

  /** What sets it apart from other requests of its verb, such as "empty". */
  String trait = "";

  boolean aborted;
  boolean brief;
  Optional<Status> status = Optional.empty();

  Request(int rank, Step step, Scope scope) {
    this.rank = rank;
    this.step = step;
    this.scope = scope;
  }

  public int rank() {
    return rank;
  }

  public Verb verb() {
    return step.verb();
  }

  public Arguments arguments() {
    return step.arguments();
  }

  /** The name of its job or listener. */
  public String subject() {
    return scope.name;
  }

  /** All but a job's id, a listener's handle and the timeout. */
  public Fields fields() {
    return fields.get();
  }

  /** Whether it has a timeout that is meant to run out. */
  public boolean isBrief() {
    return brief;
  }

  public boolean isStepwise() {
    return verb() == Verb.CONNECT || verb() == Verb.ACCEPT;
  }

  public boolean wasAborted() {
    return aborted;
  }

  boolean isOpen() {
    return status.isEmpty();
  }

  void mustWait(String check, String reason) {
    ifEarly =
        Optional.of(
            new Violation(
                check, Text.rank(rank) + " answered `" + verb().word() + "` with ok, " + reason));
  }

  Optional<Violation> wrongData(String check, Optional<String> how) {
    return how.map(
        words ->
            new Violation(
                check, Text.rank(rank) + " got wrong data from `" + verb().word() + "`: " + words));
  }

  @Override
  public String toString() {
    return Text.rank(rank) + "'s `" + verb().word() + "`";
  }
}
