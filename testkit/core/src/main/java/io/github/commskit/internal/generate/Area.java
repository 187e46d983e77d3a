package io.github.commskit.internal.generate;

import io.github.commskit.Capability;
import io.github.commskit.Stack;
import io.github.commskit.internal.model.CleanPlan;
import io.github.commskit.internal.plan.Plan;
import io.github.commskit.internal.plan.Setup;
import io.github.commskit.internal.plan.Step;
import io.github.commskit.internal.plan.Verb;
import java.util.Optional;
import java.util.Set;

/**
 * A part of a stack that plans can drive.
 *
 * @param links whether its plans use the transport's own requests
 * @param hostFaults whether its hosts have networks of their own
 */
public record Area(
    String id,
    Stack stack,
    Optional<String> transport,
    boolean links,
    boolean communicators,
    boolean hostFaults) {
  public boolean hasJobs() {
    return stack.offers(Capability.JOIN);
  }

  public Set<Capability> needs() {
    return links
        ? Set.of(Capability.TRANSPORT)
        : communicators ? Set.of(Capability.COMMUNICATORS) : Set.of();
  }

  public Plan cleanPlan(Setup setup) {
    return CleanPlan.of(setup, stack, hasJobs(), links);
  }

  boolean offers(Step step) {
    return (communicators || step.verb().kind() != Verb.Kind.COMMUNICATOR)
        && (step.verb() != Verb.STATUS
            || stack.offers(Capability.NONBLOCKING)
            || stack.declares("async-error"))
        && step.needs()
            .allMatch(
                word ->
                    Step.capabilityOf(word)
                        .map(stack::offers)
                        .orElseGet(() -> stack.declares(word)));
  }
}
