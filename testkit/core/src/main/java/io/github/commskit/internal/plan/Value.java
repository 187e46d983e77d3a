package io.github.commskit.internal.plan;

import io.github.commskit.internal.fault.CallErrors;
import java.util.List;
import java.util.Locale;
import java.util.Set;

/**
 * The sorts of values in a step. Each is kept in one spelling, so that a plan's text round-trips.
 */
public enum Value {
  NAME("[a-z][a-z0-9_-]{0,31}", "a name of letters and digits"),
  RANK(0, Setup.MOST_RANKS - 1),
  RANKS("\\d{1,3}(,\\d{1,3}){0,255}", "ranks such as 0,2"),
  TAG(0, 32767),
  KEY(0, 1_000_000),
  BYTES(0, 1 << 20),
  N(1, 4096),
  COUNT(1, 32),
  SPARE(0, 4096),
  KIB(0, 100_000_000),
  SIGNAL(1, 64),
  PERCENT(1, 100),
  KBITS(1, 100_000_000),
  MS(1, 60_000),
  CALL(CallErrors.names()),
  ERROR("E[A-Z]{2,16}", "an error such as EMFILE"),
  SOCKET(
      "((accepted-|earlier-)?socket-[1-9]\\d{0,3})|device-memory|pinned-memory|stream|event",
      "a socket such as socket-2, accepted-socket-1 or earlier-socket-1"),
  STRAY(
      List.of(
          "close",
          "reset",
          "silent",
          "partial",
          "wrong-cookie",
          "junk",
          "http",
          "cookie-only",
          "wrong-type",
          "hello-only",
          "bad-length",
          "bad-rank")),
  ANSWER(List.of("ok", "error", "waiting")),
  FAULT("[a-z][a-z0-9-]{0,31}", "the verb of a fault"),
  SYSCTL("net(\\.[\\w-]{1,40}){1,6}", "a sysctl such as net.core.somaxconn"),
  SETTING("[\\w,.-]{1,100}", "a value, with commas for its spaces"),
  INTERFACE("[\\w.-]{1,15}", "the name of an interface"),
  ADDRESS("[\\p{XDigit}.:]{2,45}", "an IP address"),
  NETWORK("[\\p{XDigit}.:]{2,45}/\\d{1,3}", "an address with its prefix, such as 192.0.2.1/24");

  /** Those of {@link #STRAY} that need the stack's wire format. */
  public static final List<String> STRAYS_WITH_A_HANDSHAKE =
      List.of("cookie-only", "wrong-type", "hello-only", "bad-length", "bad-rank");

  private final String pattern;
  private final String expected;

  @SuppressWarnings("ImmutableEnumChecker") // It is an unmodifiable list.
  private final List<String> choices;

  private final int least;
  private final int most;

  Value(String pattern, String expected) {
    this(pattern, expected, List.of(), -1, -1);
  }

  Value(int least, int most) {
    this("\\d{1,9}", "a whole number from " + least + " to " + most, List.of(), least, most);
  }

  Value(List<String> choices) {
    this(String.join("|", choices), "one of " + String.join(", ", choices), choices, -1, -1);
  }

  Value(String pattern, String expected, List<String> choices, int least, int most) {
    this.pattern = pattern;
    this.expected = expected;
    this.choices = choices;
    this.least = least;
    this.most = most;
  }

  public List<String> choices() {
    return choices;
  }

  public boolean namesRanks() {
    return this == RANK || this == RANKS;
  }

  /** Gives the word's one spelling. */
  String read(String typed) {
    String word = this == ERROR ? typed.toUpperCase(Locale.ROOT) : typed.toLowerCase(Locale.ROOT);
    if (!word.matches(pattern)
        || (most >= 0 && (Integer.parseInt(word) < least || Integer.parseInt(word) > most))) {
      throw new InvalidStep(
          InvalidStep.quoted(typed)
              + " is not "
              + expected
              + (choices.isEmpty() ? "" : InvalidStep.didYouMean(word, choices)));
    } else if (this == RANKS) {
      List<Integer> ranks = Arguments.numbersIn(word);
      if (Set.copyOf(ranks).size() < ranks.size()) {
        throw new InvalidStep(InvalidStep.quoted(typed) + " names a rank twice");
      }
      return Arguments.textOf(ranks);
    }
    return most >= 0 ? String.valueOf(Integer.parseInt(word)) : word;
  }
}
