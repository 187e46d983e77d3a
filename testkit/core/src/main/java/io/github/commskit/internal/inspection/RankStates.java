package io.github.commskit.internal.inspection;

import io.github.commskit.internal.ReportFiles;
import io.github.commskit.internal.Text;
import io.github.commskit.internal.evidence.Event;
import io.github.commskit.internal.observe.RankSnapshot;
import io.github.commskit.internal.process.ExitStatus;
import io.github.commskit.internal.process.SupervisedProcess;
import io.github.commskit.internal.session.Exchange;
import io.github.commskit.internal.session.ProtocolClient;
import io.github.commskit.internal.slot.JobProcesses;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * Describes the ranks after a failure: a line each for the message, and all in {@code ranks.txt}.
 */
final class RankStates {
  private static final int SHOWN_LINES = 8;

  private final JobProcesses processes;
  private final Path file;
  private final StringBuilder record = new StringBuilder();

  RankStates(JobProcesses processes, Path file) {
    this.processes = processes;
    this.file = file;
  }

  /** Gives the lines that add something to the headline. Every rank that died has one. */
  List<String> describe(List<RankSnapshot> snapshots, String headline) {
    if (record.isEmpty()
        && processes.monitor().timeline().since(0).stream()
            .anyMatch(event -> event.kind() == Event.Kind.TRACED_RUN)) {
      record.append(
          "This was taken after a traced second run, which looked for the leak's origin. It also"
              + " lists what that run leaked.\n\n");
    }
    Map<String, List<Integer>> alike = new LinkedHashMap<>();
    List<String> deaths = new ArrayList<>();
    for (RankSnapshot snapshot : snapshots) {
      SupervisedProcess process = snapshot.process();
      Optional<ProtocolClient> client =
          processes
              .slots()
              .get(process.rank())
              .client()
              .filter(each -> each.process().equals(process));
      Optional<Exchange> request = client.flatMap(ProtocolClient::waitingIn);
      String state =
          process
              .exitStatus()
              .map(ExitStatus::toString)
              .orElseGet(() -> client.isPresent() ? stateOf(snapshot, request) : "has not exited");
      record
          .append(process.who() + " " + state + " (" + snapshot.activity() + ")")
          .append(
              request
                  .map(open -> "\n  for " + Text.seconds(open.age()) + ": " + open.request())
                  .orElse(""))
          .append(Text.below(snapshot.lines()))
          .append("\n\n");
      Consumer<String> add =
          words -> alike.computeIfAbsent(words, key -> new ArrayList<>()).add(process.rank());
      if (process.hasExited() && !headline.contains(process.who() + " " + state)) {
        deaths.add(process.who() + " " + state + " too");
      } else if (!process.hasExited()
          && (client.isEmpty() || request.isPresent() || snapshot.spins())) {
        add.accept(state + " (" + snapshot.doing() + ")");
      }
      client
          .flatMap(ProtocolClient::lastRefused)
          .map(
              refused ->
                  "`"
                      + refused.verb()
                      + "` with an error: "
                      + refused.answer().orElseThrow().text())
          .filter(words -> !headline.contains(words.substring(words.indexOf(": ") + 2)))
          .ifPresent(words -> add.accept("had answered " + words));
    }
    ReportFiles.write(file, record.toString());
    List<String> states =
        alike.entrySet().stream()
            .map(
                group ->
                    Text.ranks(group.getValue())
                        + " "
                        + (group.getValue().size() == 1 ? group.getKey() : plural(group.getKey())))
            .toList();
    return Stream.concat(
            deaths.stream(), Text.atMost(SHOWN_LINES, states, " states, in ranks.txt").stream())
        .toList();
  }

  private static String stateOf(RankSnapshot snapshot, Optional<Exchange> request) {
    return request.map(open -> "waits in `" + open.verb() + "`").orElse("has no request open")
        + snapshot.process().log().call().map(call -> ", in " + call).orElse("");
  }

  private static String plural(String words) {
    return words.replaceFirst("^waits", "wait").replaceFirst("^has", "have");
  }
}
