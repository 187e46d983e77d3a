package io.github.commskit.internal.run;

import io.github.commskit.internal.Closer;
import io.github.commskit.internal.session.DeclaredStack;
import io.github.commskit.internal.session.HelloReply;
import io.github.commskit.internal.settings.Placeholders;
import io.github.commskit.internal.settings.Placement;
import io.github.commskit.internal.settings.Subject;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** The stack's answers to {@code hello}: one with no transport set, and one for each transport. */
public record StackSurvey(HelloReply general, Map<String, HelloReply> byTransport) {
  /** One process at a time, since a program may hold a fixed port or fill a cache. */
  static StackSurvey take(TrialRanks trials, Placement.RdmaChoice rdma) {
    Subject subject = trials.program().subject();
    if (subject.isPlainProgram()) {
      return ofPlainProgram(subject, rdma);
    }
    HelloReply general = ask(trials, Optional.empty());
    Map<String, HelloReply> byTransport = new LinkedHashMap<>();
    for (String transport :
        Stream.concat(general.transports().stream(), general.commTransports().stream())
            .distinct()
            .toList()) {
      byTransport.put(
          transport,
          general.unavailable().contains(transport)
              ? general
              : ask(trials, Optional.of(transport)));
    }
    return new StackSurvey(general, byTransport);
  }

  private static StackSurvey ofPlainProgram(Subject subject, Placement.RdmaChoice rdma) {
    List<String> traits =
        subject.commandKind() == Subject.CommandKind.LAUNCHER
            ? List.of("launcher", "rank-0-first")
            : Placeholders.namesIn(subject.command()).contains(Placeholders.SERVER)
                ? List.of("rank-0-first")
                : List.of();
    HelloReply reply =
        HelloReply.ofPlainProgram(
            subject.command().get(0).replaceAll(".*/", ""),
            traits,
            rdma == Placement.RdmaChoice.GUEST);
    return new StackSurvey(reply, Map.of(reply.transports().get(0), reply));
  }

  private static HelloReply ask(TrialRanks trials, Optional<String> transport) {
    try (Closer closer = new Closer()) {
      return trials.start(transport, "", closer).hello();
    }
  }

  public DeclaredStack stack(Optional<String> transport) {
    return new DeclaredStack(
        transport
            .map(byTransport::get)
            .map(reply -> reply.withTransportsOf(general))
            .orElse(general),
        transport);
  }
}
