package io.github.commskit.internal.settings;

import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Finds the parts of a command that are not known to be harmless. */
record CommandScan(Harmless harmless) {
  private static final Pattern ASSIGNMENT = Pattern.compile("(?s)([\\w.-]+)=(.*)");

  /** Inside one word: in a URL's query, a list of options, or JSON. */
  private static final Pattern PAIR =
      Pattern.compile("(?<![\\w.-])([\\w.-]++)[\"']?[:=][\"']?(?=([^\"',;&}]+))");

  /** A URL's password, or its user if it has none, since that may be a token. */
  private static final Pattern LOGIN = Pattern.compile("(?:://(?:[^:/@]*:)?|^[^:/@]+:(?!//))(.+)@");

  /** What comes before a value. */
  private static final Pattern OPTION = Pattern.compile("--?[\\w.-]+|[\\w-]+:|Bearer");

  /** Many programs take a password after one of these, and many take something else. */
  private static final Pattern AMBIGUOUS = Pattern.compile("-[pPuak]|--user");

  private static final String ARGUMENT = "ARGUMENT";

  /** In a command as it was typed, or in a script. */
  List<Span> inLine(String line) {
    List<Span> found = new ArrayList<>();
    String before = "";
    for (ShellWords.Word word : ShellWords.scan(line).words()) {
      List<Span> inside = inWord(before, word.text());
      int at = line.indexOf(word.text(), word.start());
      if (at >= 0 && at + word.text().length() <= word.end()) {
        inside.forEach(span -> found.add(span.shifted(at)));
      } else if (!inside.isEmpty()) {
        found.add(new Span(word.start(), word.end(), inside.get(0).name()));
      }
      before = word.text();
    }
    return found;
  }

  /** The spans are in order and apart. */
  List<Span> inWord(String before, String word) {
    boolean isValue = OPTION.matcher(before).matches() && !word.matches("--.*|-\\w");
    String name = isValue && before.length() > 2 ? before : ARGUMENT;
    if (isValue && (Harmless.namesASecret(before) || AMBIGUOUS.matcher(before).matches())) {
      return harmless.isValue(before, word) ? List.of() : whole(word, name);
    }
    Matcher assignment = ASSIGNMENT.matcher(word);
    boolean hasSpace = word.chars().anyMatch(Character::isWhitespace);
    boolean isScript = hasSpace && before.matches("-\\w*c");
    if (!isScript
        && assignment.matches()
        && (word.startsWith("-") || isVariable(assignment.group(1)))) {
      return inAssignment(assignment.group(1), assignment.group(2)).stream()
          .map(span -> span.shifted(assignment.start(2)))
          .toList();
    } else if (harmless.isFile(word)) {
      return List.of();
    }
    return hasSpace ? inLine(word) : inOneWord(word, name);
  }

  private List<Span> inAssignment(String name, String value) {
    if (isVariable(name)) {
      return harmless.isValue(name, value) || value.matches("\\$?\\{\\w+}|\\$\\w+")
          ? List.of()
          : whole(value, name);
    }
    return inWord(name, value);
  }

  /** Its value may be anything, and is not judged as a word. */
  private static boolean isVariable(String name) {
    return Harmless.namesASecret(name) || name.matches("[A-Z_][A-Z\\d_]*");
  }

  private List<Span> inOneWord(String word, String name) {
    List<Span> found = new ArrayList<>(logins(word));
    PAIR.matcher(word)
        .results()
        .filter(pair -> Harmless.namesASecret(pair.group(1)))
        .filter(pair -> !harmless.isValue(pair.group(1), pair.group(2)))
        .forEach(pair -> found.add(new Span(pair.start(2), pair.end(2), pair.group(1))));
    List<Span> apart = Span.merged(found);
    return harmless.isWord(Span.replace(word, apart, span -> "")) ? apart : whole(word, name);
  }

  static List<Span> logins(String word) {
    return LOGIN
        .matcher(word)
        .results()
        .map(login -> new Span(login.start(1), login.end(1), "PASSWORD"))
        .toList();
  }

  private static List<Span> whole(String word, String name) {
    return List.of(new Span(0, word.length(), name));
  }
}
