package io.github.commskit.ras;

import io.github.commskit.Conversation;
import io.github.commskit.FailureKind;
import io.github.commskit.Job;
import io.github.commskit.Port;
import io.github.commskit.StackFailure;
import java.nio.charset.StandardCharsets;
import java.time.Duration;

/** Talks to a rank's RAS client port, as {@code ncclras} does. Each call has its own connection. */
public final class RasClient {
  private final Job job;
  private final Port port;
  private final Duration queryLimit;

  RasClient(Job job, Port port, Duration queryLimit) {
    this.job = job;
    this.port = port;
    this.queryLimit = queryLimit;
  }

  public Port port() {
    return port;
  }

  /** Sends one command that has a reply of one line, such as {@code TIMEOUT 3}, and gives that. */
  public String ask(String command) {
    try (Conversation talk = say(command)) {
      job.happensWithin(
          "a RAS reply", job.timeout(), () -> talk.hasEnded() || text(talk).contains("\n"));
      if (!text(talk).contains("\n")) {
        throw new StackFailure(
            FailureKind.WRONG_DATA,
            "ras-command-reply",
            who() + " gave no reply to `" + command + "`");
      }
      return text(talk).strip();
    }
  }

  /** Asks for a status, and fails the scenario unless a whole one comes in time. */
  public RasStatus status() {
    try (Conversation talk = say("CLIENT PROTOCOL 2\nVERBOSE STATUS")) {
      if (!job.happensWithin("a RAS status", queryLimit, talk::hasEnded)) {
        throw new StackFailure(
            FailureKind.WRONG_DATA,
            "ras-status-in-time",
            who() + " did not finish a status within " + queryLimit.toSeconds() + " s");
      }
      return RasStatus.parse(text(talk))
          .orElseThrow(
              () ->
                  new StackFailure(
                      FailureKind.WRONG_DATA,
                      "ras-status-whole",
                      who() + " sent no whole status report, but:\n" + text(talk).indent(2)));
    }
  }

  private Conversation say(String lines) {
    Conversation talk = port.connect();
    talk.send((lines + "\n").getBytes(StandardCharsets.UTF_8));
    return talk;
  }

  private static String text(Conversation talk) {
    return new String(talk.received(), StandardCharsets.UTF_8);
  }

  private String who() {
    return port.rank() + "'s RAS client port";
  }
}
