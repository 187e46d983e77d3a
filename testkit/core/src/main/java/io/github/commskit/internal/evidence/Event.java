package io.github.commskit.internal.evidence;

import io.github.commskit.internal.Text;
import java.util.Locale;

/**
 * One thing that happened in a scenario.
 *
 * @param seconds since the scenario began
 * @param rank whom it is about, or {@link #KIT}
 * @param number a request's number, or a count of descriptors; else 0
 * @param verb of a request or an answer; else empty
 */
public record Event(double seconds, int rank, Kind kind, long number, String verb, String text) {
  public static final int KIT = -1;

  /** Each kind has its mark in the transcript. */
  public enum Kind {
    START('*'),
    REQUEST('>'),
    ANSWER('<'),
    ERROR_ANSWER('<'),
    FAULT('!'),
    FAULT_UNDONE('!'),
    /** A fault that ends the rank. */
    KILL('!'),
    /** An exit that nobody asked for. */
    DEATH('*'),
    /** An exit that was expected. */
    EXIT('*'),
    REMARK('#'),
    /** A leak check has failed, with this many things kept. */
    LEAK('#'),
    /** Not in the transcript. */
    DESCRIPTORS('=');

    private final char mark;

    Kind(char mark) {
      this.mark = mark;
    }
  }

  public boolean isFault() {
    return kind == Kind.FAULT || kind == Kind.KILL;
  }

  String transcriptLine() {
    return String.format(
        Locale.ROOT,
        "%8.3f %s %c %s%s\n",
        seconds,
        rank == KIT ? "kit" : Text.rank(rank),
        kind.mark,
        kind == Kind.FAULT_UNDONE ? "undone: " : "",
        text);
  }
}
