package io.github.commskit.internal.run;

import io.github.commskit.Capability;
import io.github.commskit.internal.Closer;
import io.github.commskit.internal.session.DeclaredStack;
import io.github.commskit.internal.session.HelloReply;
import io.github.commskit.internal.settings.Placeholders;
import io.github.commskit.internal.settings.Placement;
import io.github.commskit.internal.settings.Subject;
import io.github.commskit.internal.slot.RankProgram;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * A program's answers to {@code hello}: one with no transport set, and one for each transport.
 *
 * @param communicators the same for the second program of a stack that has one for communicators
 */
public record StackSurvey(
    RankProgram program,
    HelloReply general,
    Map<String, HelloReply> byTransport,
    Optional<StackSurvey> communicators) {
  /** One process at a time, since a program may hold a fixed port or fill a cache. */
  static StackSurvey take(TrialRanks trials, Placement.RdmaChoice rdma) {
    Subject subject = trials.program().subject();
    if (subject.isPlainProgram()) {
      return ofPlainProgram(trials, rdma);
    }
    boolean rccl = trials.program().isNative();
    StackSurvey first =
        of(trials, rccl ? GpuTrials.require(trials) : ask(trials, Optional.empty()));
    boolean nccl =
        trials.program().isBuiltIn()
            && subject.stack() == Subject.StackKind.NCCL
            && subject.environment().getOrDefault("COMMS_NCCL_SCOPE", "auto").equals("auto");
    return rccl || nccl
        ? first.withCommunicators(trials.of(trials.program().as(RankProgram.Role.COMMUNICATORS)))
        : first;
  }

  private StackSurvey withCommunicators(TrialRanks trials) {
    HelloReply reply;
    try {
      reply = GpuTrials.ask(trials);
    } catch (GpuTrials.Refusal e) {
      return new StackSurvey(
          program,
          general.withSentence("The comm.* scenarios do not run, because " + e.getMessage() + "."),
          byTransport,
          Optional.empty());
    }
    return new StackSurvey(
        program,
        program.isNative() ? general : general.withSentence(reply.note()),
        byTransport,
        Optional.of(of(trials, reply)));
  }

  private static StackSurvey of(TrialRanks trials, HelloReply general) {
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
    return new StackSurvey(trials.program(), general, byTransport, Optional.empty());
  }

  private static StackSurvey ofPlainProgram(TrialRanks trials, Placement.RdmaChoice rdma) {
    RankProgram program = trials.program();
    Subject subject = program.subject();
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
    if (subject.gpu() == Subject.GpuChoice.SIMULATED) {
      program = program.withGpuStandIns(GpuTrials.prepare(trials));
      reply = reply.withSentence("It runs on a simulated GPU.");
    }
    return new StackSurvey(
        program, reply, Map.of(reply.transports().get(0), reply), Optional.empty());
  }

  private static HelloReply ask(TrialRanks trials, Optional<String> transport) {
    try (Closer closer = new Closer()) {
      return trials.start(transport, "", closer).hello();
    }
  }

  /** The survey of the program that runs a scenario with these needs. */
  public StackSurvey serving(Set<Capability> needs) {
    return needs.contains(Capability.COMMUNICATORS) ? communicators.orElse(this) : this;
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
