package io.github.commskit.internal.report;

import io.github.commskit.internal.evidence.Event;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Draws a scenario's events: a lane per rank, and below it the ranks' descriptors. */
record Charts(List<Event> events, String message) {
  private static final int MOST_LANES = 16;
  private static final Pattern RANK = Pattern.compile("rank (\\d{1,9})");

  int rankCount() {
    return ranks().size();
  }

  private List<Integer> ranks() {
    return events.stream()
        .map(Event::rank)
        .filter(rank -> rank != Event.KIT)
        .distinct()
        .sorted()
        .toList();
  }

  /** Of a large job, the ranks that the message names or that met a fault, then the lowest. */
  List<Integer> shownRanks() {
    List<Integer> all = ranks();
    return Stream.of(
            RANK.matcher(message).results().map(named -> Integer.valueOf(named.group(1))),
            events.stream().filter(Event::isFault).map(Event::rank),
            all.stream())
        .flatMap(some -> some)
        .filter(all::contains)
        .distinct()
        .limit(MOST_LANES)
        .sorted()
        .toList();
  }

  String svg() {
    Svg svg = new Svg(events.stream().mapToDouble(Event::seconds).max().orElse(0));
    Map<Integer, List<Event>> byRank = new TreeMap<>();
    shownRanks()
        .forEach(
            rank ->
                byRank.put(rank, events.stream().filter(event -> event.rank() == rank).toList()));
    int top = 0;
    for (Map.Entry<Integer, List<Event>> rank : byRank.entrySet()) {
      new RequestLane(svg, top).draw(rank.getKey(), rank.getValue());
      top += RequestLane.HEIGHT;
    }
    new DescriptorPlot(svg, top + 24, byRank).draw();
    return svg.finish(top + 24 + DescriptorPlot.HEIGHT + 16);
  }
}
