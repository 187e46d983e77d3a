package io.github.commskit.internal.settings;

import io.github.commskit.internal.KitException;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Splits and quotes words as a POSIX shell does, with no expansion. */
public final class ShellWords {
  private static final Pattern PLAIN = Pattern.compile("[\\w@%+=:,./-]+");

  private ShellWords() {}

  static List<String> split(String property, String line) {
    List<String> words = new ArrayList<>();
    StringBuilder word = new StringBuilder();
    boolean inWord = false;
    char quote = 0;
    int at = 0;
    while (at < line.length()) {
      char next = line.charAt(at++);
      boolean escapes =
          next == '\\'
              && at < line.length()
              && (quote == 0 || (quote == '"' && "\"\\$`\n".indexOf(line.charAt(at)) >= 0));
      if (escapes) {
        char escaped = line.charAt(at++);
        if (escaped != '\n') {
          word.append(escaped);
          inWord = true;
        }
      } else if (quote != 0 && next == quote) {
        quote = 0;
      } else if (quote == 0 && (next == '"' || next == '\'')) {
        quote = next;
        inWord = true;
      } else if (quote != 0 || !Character.isWhitespace(next)) {
        word.append(next);
        inWord = true;
      } else if (inWord) {
        words.add(word.toString());
        word.setLength(0);
        inWord = false;
      }
    }
    if (quote != 0) {
      throw new KitException(
          property + " opens a " + quote + " quote and does not close it: " + line);
    }
    if (inWord) {
      words.add(word.toString());
    }
    return List.copyOf(words);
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
