package io.github.commskit.ras;

import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * A status report, as far as it says who is there.
 *
 * @param ranksAnswering how many ranks answered, over all groups of communicators
 * @param missing the ids of the processes that did not answer and are not declared dead
 * @param dead the ids of the processes that are declared dead
 */
public record RasStatus(int ranksAnswering, Set<Integer> missing, Set<Integer> dead, String text) {
  private static final Pattern SECTIONS =
      Pattern.compile("(?s)Job summary\n.*\nCommunicators(.*)\nErrors\n(.*\n)Warnings\n");
  private static final Pattern GROUP_ROW =
      Pattern.compile("(?m)^(?: +[\\d-]+){5} +(\\d{1,9}) +[A-Z]");
  private static final Pattern PROCESS = Pattern.compile("(?m)^  Process (\\d{1,9}) on node ");

  /** Gives nothing unless the text is a whole report. */
  public static Optional<RasStatus> parse(String text) {
    Matcher sections = SECTIONS.matcher(text);
    if (!sections.find()) {
      return Optional.empty();
    }
    int ranks = numbers(GROUP_ROW, sections.group(1)).mapToInt(Integer::intValue).sum();
    return Optional.of(
        new RasStatus(
            ranks,
            listed("INCOMPLETE", sections.group(2)),
            listed("DEAD", sections.group(2)),
            text));
  }

  private static Set<Integer> listed(String heading, String errors) {
    return Stream.of(errors.split("\n\n", -1))
        .filter(paragraph -> paragraph.startsWith(heading + "\n"))
        .flatMap(paragraph -> numbers(PROCESS, paragraph))
        .collect(Collectors.toUnmodifiableSet());
  }

  private static Stream<Integer> numbers(Pattern pattern, String text) {
    return pattern.matcher(text).results().map(match -> Integer.valueOf(match.group(1)));
  }
}
