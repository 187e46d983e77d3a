package io.github.commskit.internal.run;

import io.github.commskit.internal.Closer;
import io.github.commskit.internal.Parallel;
import io.github.commskit.internal.Text;
import io.github.commskit.internal.job.RankProgram;
import io.github.commskit.internal.report.Evidence;
import io.github.commskit.internal.runtime.Node;
import io.github.commskit.internal.session.DeclaredStack;
import io.github.commskit.internal.session.EvidenceFile;
import io.github.commskit.internal.session.HelloReply;
import io.github.commskit.internal.session.Launch;
import io.github.commskit.internal.session.RankSession;
import io.github.commskit.internal.session.Watch;
import io.github.commskit.internal.settings.Settings;
import io.github.commskit.internal.settings.ShellWords;
import io.github.commskit.wire.agent.Command;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** The stack's answers to {@code hello}: one with no transport set, and one for each transport. */
public record StackSurvey(HelloReply general, Map<String, HelloReply> byTransport) {
  static StackSurvey take(RankProgram program, Node node) {
    Path shared = program.newSharedDirectory();
    try (Closer closer = new Closer()) {
      closer.onClose(() -> node.agent().call(new Command.Reset()));
      // Alone and first: a stack may fill its cache on this run.
      HelloReply general = greet(program, node, shared, Optional.empty());
      List<String> transports = general.transports();
      List<HelloReply> greetings =
          Parallel.map(
              transports,
              transport ->
                  general.unavailable().contains(transport)
                      ? general
                      : greet(program, node, shared, Optional.of(transport)));
      Map<String, HelloReply> byTransport = new LinkedHashMap<>();
      IntStream.range(0, transports.size())
          .forEach(index -> byTransport.put(transports.get(index), greetings.get(index)));
      return new StackSurvey(general, byTransport);
    }
  }

  private static HelloReply greet(
      RankProgram program, Node node, Path shared, Optional<String> transport) {
    Settings settings = program.workshop().settings();
    String who =
        settings.command().isEmpty()
            ? "the " + Text.word(settings.stack()) + " stack"
            : "the rank program `"
                + settings.command().stream()
                    .map(ShellWords::quote)
                    .collect(Collectors.joining(" "))
                + "`";
    String suffix = Evidence.directoryName(transport.map(name -> "@" + name).orElse("")) + ".log";
    Path evidence = settings.reportsDirectory().resolve("hello");
    Map<String, String> environment = program.environment(node, 0, 1, transport);
    environment.put("COMMS_SHARED_DIR", shared.toString());
    try (Closer files = new Closer()) {
      Launch launch =
          new Launch(
              who,
              node,
              program.command(),
              environment,
              settings.baseDirectory(),
              files.add(new EvidenceFile(evidence.resolve("rank" + suffix))),
              files.add(new EvidenceFile(evidence.resolve("transcript" + suffix))));
      RankSession session = RankSession.start(launch, new Watch());
      files.onClose(session::release);
      return session.awaitGreeting(session.sendHello(program.startLimit(1, node.slowdown())));
    }
  }

  public DeclaredStack stack(Optional<String> transport) {
    return new DeclaredStack(
        transport
            .map(byTransport::get)
            .map(greeting -> greeting.withTransportsOf(general))
            .orElse(general),
        transport);
  }
}
