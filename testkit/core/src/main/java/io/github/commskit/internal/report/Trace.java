package io.github.commskit.internal.report;

import java.util.Arrays;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * A scenario's transcript and descriptor counts, read back from its evidence.
 *
 * @param end the time of the last line, in seconds
 */
record Trace(List<Event> events, double end) {
  private static final int MOST_LANES = 16;
  private static final Pattern TIME = Pattern.compile("(?md)^ *(\\d{1,9}\\.\\d+) ");
  private static final Pattern RANK = Pattern.compile("rank (\\d{1,9})");
  private static final Pattern LINE =
      Pattern.compile(
          " *(\\d{1,9}\\.\\d+) rank (\\d{1,9}) ([<>!*]|=(?= \\d{1,9}$)) (.*)", Pattern.DOTALL);

  /**
   * One line about one rank.
   *
   * @param mark {@code >} request, {@code <} answer, {@code !} fault, {@code *} start or death,
   *     {@code =} count of descriptors
   */
  record Event(double seconds, int rank, char mark, String text) {
    String word(int index) {
      String[] words = text.split(" ", index + 2);
      return index < words.length ? words[index] : "";
    }
  }

  static Trace parse(String text) {
    return new Trace(
        // Only a line feed ends a line: an answer may hold a carriage return.
        Arrays.stream(text.split("\n"))
            .map(LINE::matcher)
            .filter(Matcher::matches)
            .map(
                line ->
                    new Event(
                        Double.parseDouble(line.group(1)),
                        Integer.parseInt(line.group(2)),
                        line.group(3).charAt(0),
                        line.group(4)))
            .toList(),
        TIME.matcher(text)
            .results()
            .mapToDouble(time -> Double.parseDouble(time.group(1)))
            .max()
            .orElse(0));
  }

  /** Of a large job, the ranks that the message names or that met a fault, then the lowest. */
  List<Integer> ranksToShow(String message) {
    List<Integer> all = ranks();
    return Stream.of(
            RANK.matcher(message).results().map(named -> Integer.valueOf(named.group(1))),
            events.stream().filter(event -> event.mark() == '!').map(Event::rank),
            all.stream())
        .flatMap(some -> some)
        .filter(all::contains)
        .distinct()
        .limit(MOST_LANES)
        .sorted()
        .toList();
  }

  List<Integer> ranks() {
    return events.stream().map(Event::rank).distinct().sorted().toList();
  }

  List<Event> of(int rank) {
    return events.stream().filter(event -> event.rank() == rank).toList();
  }
}
