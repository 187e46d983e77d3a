package io.github.commskit.internal.report;

import io.github.commskit.internal.report.Trace.Event;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;

/** Draws a trace as SVG: a lane per rank, and below it the ranks' descriptors on the same axis. */
final class Charts {
  private static final int LEFT = 64;
  private static final int WIDTH = 900;
  private static final int LANE = 22;
  private static final int PLOT = 90;
  private static final int MOST_LANES = 16;
  private static final int MOST_EVENTS_IN_A_LANE = 300;
  private static final int COLOURS = 6;

  private final StringBuilder svg = new StringBuilder();
  private final Trace trace;
  private final double end;

  private Charts(Trace trace, double end) {
    this.trace = trace;
    this.end = end;
  }

  /** The scenario ended at {@code end} seconds; what was unanswered then reaches the right edge. */
  static String draw(Trace trace, double end) {
    return trace.events().isEmpty() ? "" : new Charts(trace, Math.max(end, 0.001)).draw();
  }

  private String draw() {
    List<Integer> ranks = trace.ranks().stream().limit(MOST_LANES).toList();
    for (int lane = 0; lane < ranks.size(); lane++) {
      drawLane(ranks.get(lane), lane * LANE);
    }
    int plotTop = ranks.size() * LANE + 24;
    drawPlot(ranks, plotTop);
    int axis = plotTop + PLOT + 16;
    for (int quarter = 0; quarter <= 4; quarter++) {
      add(
          "<text x='%d' y='%d' text-anchor='middle'>%.2f s</text>",
          LEFT + WIDTH * quarter / 4, axis, end * quarter / 4);
    }
    return "<svg role='img' aria-label='Timeline' viewBox='0 0 "
        + (LEFT + WIDTH + 30)
        + " "
        + (axis + 6)
        + "'>"
        + svg
        + "</svg>";
  }

  private void drawLane(int rank, int top) {
    add(
        "<text class='r%d' x='0' y='%d'>rank %d</text><rect class='lane' x='%d' y='%d' width='%d'"
            + " height='%d'/>",
        rank % COLOURS, top + 14, rank, LEFT, top + 1, WIDTH, LANE - 4);
    List<Event> events = trace.of(rank).stream().filter(event -> event.mark() != '=').toList();
    // The end is where a failure is.
    events = events.subList(Math.max(0, events.size() - MOST_EVENTS_IN_A_LANE), events.size());
    Map<String, Event> open = new LinkedHashMap<>();
    for (Event event : events) {
      if (event.mark() == '>') {
        open.put(event.word(0), event);
      } else if (event.mark() == '<') {
        Optional.ofNullable(open.remove(event.word(1)))
            .ifPresent(
                request ->
                    drawRequest(
                        request,
                        event.seconds(),
                        event.word(2).equals("error") ? "refused" : "answered",
                        event.text(),
                        top));
      } else if (event.mark() == '*' || event.text().equals("killed")) {
        open.values()
            .forEach(request -> drawRequest(request, event.seconds(), "refused", "no answer", top));
        open.clear();
      }
    }
    open.values().forEach(request -> drawRequest(request, end, "hung", "no answer", top));
    for (Event event : events) {
      boolean death = event.mark() == '*' && !event.text().equals("started");
      if (death || event.mark() == '!') {
        add(
            "<text class='%s' x='%.1f' y='%d' text-anchor='middle'>%s<title>%s</title></text>",
            death ? "crash" : "fault",
            x(event.seconds()),
            top + 15,
            death ? "✖" : "▼",
            HtmlReport.escape(event.text()));
      }
    }
  }

  private void drawRequest(Event request, double until, String kind, String answer, int top) {
    double width = Math.max(1.5, x(until) - x(request.seconds()));
    String label = request.word(1) + (kind.equals("hung") ? ": no answer" : "");
    add(
        "<g><title>%s&#10;%s</title><rect class='%s' x='%.1f' y='%d' width='%.1f' height='%d'/>",
        HtmlReport.escape(request.text()),
        HtmlReport.escape(answer),
        kind,
        x(request.seconds()),
        top + 1,
        width,
        LANE - 4);
    if (width > 7 * label.length() + 14) {
      add(
          "<text class='verb' x='%.1f' y='%d'>%s</text>",
          x(request.seconds()) + 10, top + 14, HtmlReport.escape(label));
    }
    svg.append("</g>");
  }

  private void drawPlot(List<Integer> ranks, int top) {
    int most =
        trace.events().stream()
            .filter(event -> event.mark() == '=')
            .mapToInt(event -> Integer.parseInt(event.text()))
            .max()
            .orElse(0);
    add(
        "<text x='%d' y='%d'>open descriptors</text><rect class='lane' x='%d' y='%d' width='%d'"
            + " height='%d'/>",
        LEFT, top - 6, LEFT, top, WIDTH, PLOT);
    add(
        "<text x='%d' y='%d' text-anchor='end'>%d</text><text x='%d' y='%d'"
            + " text-anchor='end'>0</text>",
        LEFT - 6, top + 12, most, LEFT - 6, top + PLOT);
    for (int rank : ranks) {
      StringBuilder path = new StringBuilder();
      for (Event event : trace.of(rank)) {
        if (event.mark() == '=') {
          double y = top + PLOT - (PLOT - 8.0) * Integer.parseInt(event.text()) / Math.max(1, most);
          path.append(
              String.format(
                  Locale.ROOT,
                  path.isEmpty() ? "M%.1f %.1f" : "H%.1fV%.1f",
                  x(event.seconds()),
                  y));
        }
      }
      if (!path.isEmpty()) {
        add("<path class='r%d' d='%sH%d'/>", rank % COLOURS, path, LEFT + WIDTH);
      }
    }
  }

  private double x(double seconds) {
    return LEFT + WIDTH * Math.min(1, seconds / end);
  }

  @SuppressWarnings("AnnotateFormatMethod") // Not worth a dependency on the annotation.
  private void add(String format, Object... values) {
    svg.append(String.format(Locale.ROOT, format, values));
  }
}
