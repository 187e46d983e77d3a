package io.github.commskit.internal.model;

import io.github.commskit.internal.plan.Slot;
import io.github.commskit.internal.plan.Step;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Names for what happens in a plan, with nothing in them of ranks, names or exact sizes. */
public final class Signatures {
  private Signatures() {}

  static String of(Request request) {
    return words(request.verb().word(), request.trait, flagsOf(request.step));
  }

  static String givenUp(Request request) {
    return request.verb().word() + " given up";
  }

  /** For a fault. */
  public static String of(Step step) {
    return words(
        step.verb().word(),
        step.arguments().find("CALL").or(() -> step.arguments().find("STRAY")).orElse(""),
        flagsOf(step));
  }

  private static String flagsOf(Step step) {
    return step.verb().slots().stream()
        .filter(slot -> slot.value().isEmpty() && step.arguments().has(slot.key()))
        .map(Slot::key)
        .collect(Collectors.joining(" "));
  }

  private static String words(String... parts) {
    return Stream.of(parts).filter(part -> !part.isEmpty()).collect(Collectors.joining(" "));
  }
}
