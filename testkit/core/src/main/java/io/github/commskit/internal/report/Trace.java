package io.github.commskit.internal.report;

import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A scenario's transcript and descriptor counts, read back from its evidence. */
record Trace(List<Event> events) {
  private static final Pattern LINE = Pattern.compile(" *(\\d+\\.\\d+) rank (\\d+) ([<>!*=]) (.*)");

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
        text.lines()
            .map(LINE::matcher)
            .filter(Matcher::matches)
            .map(
                line ->
                    new Event(
                        Double.parseDouble(line.group(1)),
                        Integer.parseInt(line.group(2)),
                        line.group(3).charAt(0),
                        line.group(4)))
            .toList());
  }

  List<Integer> ranks() {
    return events.stream().map(Event::rank).distinct().sorted().toList();
  }

  List<Event> of(int rank) {
    return events.stream().filter(event -> event.rank() == rank).toList();
  }
}
