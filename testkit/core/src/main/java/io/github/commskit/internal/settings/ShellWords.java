package io.github.commskit.internal.settings;

import io.github.commskit.internal.KitException;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Splits and quotes words as a POSIX shell does, with no expansion. */
public final class ShellWords {
  private static final Pattern PLAIN = Pattern.compile("[\\w@%+=:,./-]+");
  private static final Pattern OPERATOR = Pattern.compile("[|&;<>]+|\\$[({A-Za-z]|`|^[(#]|^!$");
  private static final Pattern ASSIGNMENT = Pattern.compile("\\s*([A-Za-z_]\\w*)=");

  private ShellWords() {}

  /**
   * One word of a line.
   *
   * @param start where it starts in the line, with its quotes
   * @param bare the word with an underscore for each character that is quoted
   */
  record Word(String text, int start, int end, String bare) {}

  /** A line's words, and the quote that it leaves open, or 0. */
  record Scan(List<Word> words, char openQuote) {}

  /** Splits a command that no shell will run, and refuses one that is written for a shell. */
  static List<String> split(String property, String line) {
    Scan scan = scan(line);
    // These messages do not quote the line, since it may hold a secret.
    if (scan.openQuote() != 0) {
      throw new KitException(
          property + " opens a " + scan.openQuote() + " quote and does not close it");
    }
    for (Word word : scan.words()) {
      Matcher operator = OPERATOR.matcher(word.bare());
      if (operator.find()) {
        String sign = operator.group().startsWith("$") ? "$" : operator.group();
        throw new KitException(
            property
                + " has "
                + sign
                + ", but no shell runs it; write sh -c '...' around the command, or quote the "
                + sign
                + " if it is an argument");
      }
    }
    Matcher assignment = ASSIGNMENT.matcher(line);
    if (assignment.lookingAt()) {
      throw new KitException(
          property
              + " starts by setting "
              + assignment.group(1)
              + ", but no shell runs it; write sh -c '...' around the command, or set"
              + " comms.environment."
              + assignment.group(1));
    }
    return scan.words().stream().map(Word::text).toList();
  }

  static Scan scan(String line) {
    List<Word> words = new ArrayList<>();
    StringBuilder word = new StringBuilder();
    StringBuilder bare = new StringBuilder();
    int start = -1;
    char quote = 0;
    int at = 0;
    while (at < line.length()) {
      int here = at;
      char next = line.charAt(at++);
      boolean escapes =
          next == '\\'
              && at < line.length()
              && (quote == 0 || (quote == '"' && "\"\\$`\n".indexOf(line.charAt(at)) >= 0));
      if (escapes && line.charAt(at) == '\n') {
        at++;
      } else if (quote == 0 && Character.isWhitespace(next)) {
        if (start >= 0) {
          words.add(new Word(word.toString(), start, here, bare.toString()));
          word.setLength(0);
          bare.setLength(0);
          start = -1;
        }
      } else {
        start = start < 0 ? here : start;
        bare.append(quote == 0 && !escapes ? next : '_');
        if (escapes) {
          word.append(line.charAt(at++));
        } else if (quote == 0 && (next == '"' || next == '\'')) {
          quote = next;
        } else if (quote != 0 && next == quote) {
          quote = 0;
        } else {
          word.append(next);
        }
      }
    }
    if (start >= 0) {
      words.add(new Word(word.toString(), start, at, bare.toString()));
    }
    return new Scan(words, quote);
  }

  public static String join(List<String> words) {
    return words.stream().map(ShellWords::quote).collect(Collectors.joining(" "));
  }

  /** Keeps a word with a line break on one line, in the form that bash and zsh read. */
  public static String quoteOnOneLine(String word) {
    if (word.chars().noneMatch(Character::isISOControl)) {
      return quote(word);
    }
    StringBuilder quoted = new StringBuilder("$'");
    word.chars()
        .forEach(
            each ->
                quoted.append(
                    each == '\n'
                        ? "\\n"
                        : each < ' ' || each == 0x7f
                            ? String.format("\\x%02x", each)
                            : (each == '\\' || each == '\'' ? "\\" : "") + (char) each));
    return quoted.append('\'').toString();
  }

  public static String quote(String word) {
    return PLAIN.matcher(word).matches() ? word : "'" + word.replace("'", "'\\''") + "'";
  }
}
