package io.github.commskit.internal.model;

import io.github.commskit.Stack;
import io.github.commskit.internal.plan.Arguments;
import io.github.commskit.internal.plan.Setup;
import io.github.commskit.internal.plan.Step;
import io.github.commskit.internal.plan.Verb;
import java.util.Optional;

/** A fault in force, and what it excuses. */
public final class Injection {
  /** From mild to severe. */
  enum Effect {
    /** A correct stack goes on as before. */
    NONE,
    /** Requests may wait until it ends, and must then succeed. */
    DELAYS,
    /** The jobs and connections that meet it may fail. */
    BREAKS
  }

  private static final int HARMLESS_LOSS_PERCENT = 10;
  private static final int HARMLESS_DELAY_MILLIS = 100;
  private static final int HARMLESS_RATE_KBITS = 10_000;

  private static final int MOST_SHORT_CALLS = 400;
  private static final int MOST_SLOW_BYTES = 8192;

  private final int rank;
  private final Step step;
  private final Optional<String> subject;
  Effect effect;

  Injection(int rank, Step step, Optional<String> subject, Stack stack) {
    this.rank = rank;
    this.step = step;
    this.subject = subject;
    this.effect = effectOf(step, stack);
  }

  private static Effect effectOf(Step step, Stack stack) {
    Arguments arguments = step.arguments();
    return switch (step.verb()) {
      case STRAY, INTERRUPT, SIGNAL, SILENCE_RESOLVER, INTERFACE, OWN_NAME, RESTART -> Effect.NONE;
      case FREEZE, HOLD, HOLD_HANDSHAKES -> Effect.DELAYS;
      // A queue pair gives up after a few retries.
      case PARTITION -> stack.usesRdma() ? Effect.BREAKS : Effect.DELAYS;
      case SHORTEN -> stack.declares("whole-io") ? Effect.BREAKS : Effect.NONE;
      case LOSE ->
          arguments.number("PERCENT") <= HARMLESS_LOSS_PERCENT ? Effect.NONE : Effect.BREAKS;
      case DELAY -> arguments.number("MS") <= HARMLESS_DELAY_MILLIS ? Effect.NONE : Effect.BREAKS;
      case RATE -> arguments.number("KBITS") >= HARMLESS_RATE_KBITS ? Effect.NONE : Effect.BREAKS;
      default -> Effect.BREAKS;
    };
  }

  public int rank() {
    return rank;
  }

  public Step step() {
    return step;
  }

  /** The job or listener whose handshake a stray may begin. */
  public Optional<String> subject() {
    return subject;
  }

  /** Much data through a slow link may rightly take longer than any timeout. */
  boolean isTooSlowFor(int bytes) {
    return switch (step.verb()) {
      case SHORTEN -> bytes > MOST_SHORT_CALLS * step.arguments().number("to");
      case LOSE, RATE, DELAY -> bytes > MOST_SLOW_BYTES;
      default -> false;
    };
  }

  boolean isOnTheHost() {
    return step.verb().kind() == Verb.Kind.HOST;
  }

  boolean stopsTheProcess() {
    return step.verb() == Verb.FREEZE || step.verb() == Verb.HOLD;
  }

  boolean reaches(Scope scope, Setup setup) {
    return scope.ranks.stream()
        .anyMatch(other -> other == rank || (isOnTheHost() && setup.shareAHost(rank, other)));
  }
}
