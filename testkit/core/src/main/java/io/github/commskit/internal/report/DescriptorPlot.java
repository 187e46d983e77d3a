package io.github.commskit.internal.report;

import io.github.commskit.internal.Text;
import io.github.commskit.internal.evidence.Event;
import io.github.commskit.internal.evidence.Event.Kind;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;

/**
 * Draws each rank's count of descriptors, with its last value, and marks where a leak was found.
 */
record DescriptorPlot(Svg svg, int top, Map<Integer, List<Event>> byRank) {
  static final int HEIGHT = 110;

  private static final int MARGIN = 10;
  private static final int LINE = 12;

  void draw() {
    long most =
        Math.max(
            2,
            byRank.values().stream()
                .flatMap(events -> counts(events).stream())
                .mapToLong(Event::number)
                .max()
                .orElse(0));
    svg.add(
        "<text x='%d' y='%d'>open descriptors</text><rect class='lane' x='%d' y='%d' width='%d'"
            + " height='%d'/>",
        Svg.LEFT, top - 6, Svg.LEFT, top, Svg.WIDTH, HEIGHT);
    for (long tick : new long[] {0, most / 2, most}) {
      svg.add(
          "<text x='%d' y='%.1f' text-anchor='end'>%d</text><path class='grid' d='M%d %.1fh%d'/>",
          Svg.LEFT - 6, y(tick, most) + 4, tick, Svg.LEFT, y(tick, most), Svg.WIDTH);
    }
    double free = top;
    List<Integer> ranks = new ArrayList<>(byRank.keySet());
    ranks.removeIf(rank -> counts(events(rank)).isEmpty());
    ranks.sort(Comparator.comparingLong(rank -> -last(counts(events(rank))).number()));
    for (int rank : ranks) {
      drawCurve(rank, most);
      long count = last(counts(events(rank))).number();
      double label = Math.max(free, y(count, most) + 4);
      if (label <= top + HEIGHT + LINE) {
        svg.add(
            "<text class='count r%d' x='%d' y='%.1f'>rank %d: %d</text>",
            rank % Svg.COLOURS, Svg.LEFT + Svg.WIDTH + 6, label, rank, count);
      }
      free = label + LINE;
    }
    markLeaks(most);
  }

  private void drawCurve(int rank, long most) {
    StringBuilder path = new StringBuilder();
    long previous = -1;
    for (Event event : counts(events(rank))) {
      if (event.number() != previous) {
        path.append(
            String.format(
                Locale.ROOT,
                path.isEmpty() ? "M%.1f %.1f" : "H%.1fV%.1f",
                svg.x(event.seconds()),
                y(event.number(), most)));
      }
      previous = event.number();
    }
    svg.add(
        "<path class='r%d' d='%sH%d'><title>rank %d</title></path>",
        rank % Svg.COLOURS, path, Svg.LEFT + Svg.WIDTH, rank);
  }

  private void markLeaks(long most) {
    int labels = 0;
    for (Map.Entry<Integer, List<Event>> rank : byRank.entrySet()) {
      long count = 0;
      for (Event event : rank.getValue()) {
        count = event.kind() == Kind.DESCRIPTORS ? event.number() : count;
        if (event.kind() == Kind.LEAK) {
          double x = svg.x(event.seconds());
          String text = Html.escape(Text.rank(rank.getKey()) + " " + event.text());
          svg.add(
              "<circle class='leak' cx='%.1f' cy='%.1f' r='5'><title>%s</title></circle>",
              x, y(count, most), text);
          if (labels < 4) {
            boolean left = x > Svg.LEFT + Svg.WIDTH / 2.0;
            svg.add(
                "<text class='leak' x='%.1f' y='%.1f' text-anchor='%s'>leak: %s</text>",
                left ? x - 8 : x + 8,
                Math.min(y(count, most) + 16, top + HEIGHT - 3.0 * LINE) + LINE * labels++,
                left ? "end" : "start",
                text);
          }
        }
      }
    }
  }

  private List<Event> events(int rank) {
    return Objects.requireNonNull(byRank.get(rank));
  }

  private static List<Event> counts(List<Event> events) {
    return events.stream().filter(event -> event.kind() == Kind.DESCRIPTORS).toList();
  }

  private static Event last(List<Event> events) {
    return events.get(events.size() - 1);
  }

  private double y(long count, long most) {
    return top + HEIGHT - (double) (HEIGHT - MARGIN) * count / most;
  }
}
