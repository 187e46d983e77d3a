package io.github.commskit.scenarios;

import io.github.commskit.Call;
import io.github.commskit.Capability;
import io.github.commskit.CommsScenario;
import io.github.commskit.Job;
import io.github.commskit.ProtocolBreach;
import io.github.commskit.Scenario;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.junit.jupiter.api.Tag;

/** Checks the adapter rather than the stack, in words meant for the adapter's author. */
@Tag("adapter")
@CommsScenario(ranks = 1, parallel = true)
class ProtocolScenario {
  private static final int LONG_VALUE_CHARACTERS = 4 << 20;

  @Scenario(
      id = "protocol.unknown-verb",
      checks = "A verb that the program does not know is refused, and the program lives on.")
  void unknownVerb(Job job) {
    for (int round = 0; round < 2; round++) {
      expect(
          job,
          "future-verb",
          Map.of(),
          Set.of("unsupported", "error"),
          "answer `unsupported` to every verb that you do not know");
    }
  }

  @Scenario(
      id = "protocol.unknown-key",
      checks = "Keys that the program does not know are ignored.")
  void unknownKey(Job job) {
    // Keys that end and begin like known ones catch a parser that searches for text.
    expectToOpen(
        job,
        Map.of("futuresize", "x", "futureas", "x", "sizes", "x", "empty", ""),
        "split the line at spaces, compare whole keys, and ignore those that you do not know");
  }

  @Scenario(id = "protocol.long-line", checks = "A line of several MiB is read whole.")
  void longLine(Job job) {
    expectToOpen(
        job,
        Map.of("future", "0".repeat(LONG_VALUE_CHARACTERS)),
        "read with getline or the like, and not into a buffer of fixed size: a line may have 64"
            + " MiB");
    expect(
        job,
        "future-verb",
        Map.of(),
        Set.of("unsupported", "error"),
        "the rest of the long line may have been taken for a request");
  }

  @Scenario(
      id = "protocol.idle-leave",
      checks = "Leave is valid with no job.",
      needs = Capability.ROOT)
  void idleLeave(Job job) {
    expect(
        job,
        "leave",
        Map.of(),
        Set.of("ok"),
        "`leave` is valid in any state; with no job, just answer ok");
  }

  @Scenario(
      id = "protocol.idle-abort",
      checks = "Abort answers ok with no request open.",
      needs = Capability.ABORT)
  void idleAbort(Job job) {
    expect(
        job,
        "abort",
        Map.of(),
        Set.of("ok"),
        "`abort` has its own number, and answers ok even with nothing open");
  }

  @Scenario(id = "protocol.quit", checks = "The program exits on quit.")
  void quit(Job job) {
    if (!job.rank(0).process().quit()) {
      throw new ProtocolBreach(
          "rank 0 did not exit on `quit`\n"
              + "  likely mistake: `quit` takes no answer; exit at once, also while other threads"
              + " run");
    }
  }

  @Scenario(id = "protocol.end-of-input", checks = "The program exits at the end of its input.")
  void endOfInput(Job job) {
    if (!job.rank(0).process().endInput()) {
      throw new ProtocolBreach(
          "rank 0 did not exit at the end of its input\n"
              + "  likely mistake: the reading loop goes on after end of file");
    }
  }

  /** Sends the simplest request that the stack offers, with further keys ahead of its own. */
  private static void expectToOpen(Job job, Map<String, String> further, String mistake) {
    boolean bootstrap = job.stack().offers(Capability.ROOT);
    if (!bootstrap) {
      job.stack().require(Capability.TRANSPORT);
    }
    Map<String, String> fields = new LinkedHashMap<>(new TreeMap<>(further));
    fields.put(bootstrap ? "size" : "ref", "1");
    // With a transport alone there may be no device to listen on, so any answer shows the parsing.
    expect(
        job,
        bootstrap ? "root" : "close",
        fields,
        bootstrap ? Set.of("ok") : Set.of("ok", "error", "unsupported"),
        mistake);
  }

  private static void expect(
      Job job, String verb, Map<String, String> fields, Set<String> statuses, String mistake) {
    Call call = job.rank(0).beginRequest(verb, fields);
    if (!call.endsWithin(job.timeout())) {
      throw new ProtocolBreach(
          "rank 0 gave no answer to `" + verb + "`\n  likely mistake: " + mistake);
    }
    if (!statuses.contains(call.line().split(" ", -1)[2])) {
      throw new ProtocolBreach(
          "rank 0 gave the wrong answer to `"
              + verb
              + "`\n  it printed: "
              + call.line()
              + "\n  likely mistake: "
              + mistake);
    }
  }
}
