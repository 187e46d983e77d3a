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
  private static final int LANE = 36;
  private static final int BAR = 18;
  private static final int ABOVE_BAR = 15;
  private static final double LETTER = 6.5;
  private static final int LONGEST_TITLE = 200;
  private static final int PLOT = 90;
  private static final int MOST_EVENTS_IN_A_LANE = 300;
  private static final int COLOURS = 6;

  private final StringBuilder svg = new StringBuilder();
  private final Trace trace;
  private final double end;

  private Charts(Trace trace) {
    this.trace = trace;
    this.end = Math.max(trace.end(), 0.001);
  }

  /** What was unanswered at the scenario's end reaches the right edge. */
  static String draw(Trace trace, List<Integer> ranks) {
    return ranks.isEmpty() ? "" : new Charts(trace).draw(ranks);
  }

  private String draw(List<Integer> ranks) {
    for (int lane = 0; lane < ranks.size(); lane++) {
      drawLane(ranks.get(lane), lane * LANE + ABOVE_BAR);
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
        rank % COLOURS, top + 14, rank, LEFT, top + 1, WIDTH, BAR);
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
    drawMarks(
        events.stream()
            .filter(
                event ->
                    event.mark() == '!' || (event.mark() == '*' && !event.text().equals("started")))
            .toList(),
        top);
  }

  /** Faults go above the bars and a death among them, each with as much text as has room. */
  private void drawMarks(List<Event> marks, int top) {
    for (int index = 0; index < marks.size(); index++) {
      Event event = marks.get(index);
      boolean death = event.mark() == '*';
      boolean undone = event.text().startsWith("undone: ");
      String kind = death ? "crash" : "fault";
      double at = x(event.seconds());
      int baseline = death ? top + 14 : top - 2;
      add(
          "<text class='%s' x='%.1f' y='%d' text-anchor='middle'>%s<title>%s</title></text>",
          kind,
          at,
          baseline,
          death ? "✖" : undone ? "△" : "▼",
          shortened(event.text(), LONGEST_TITLE));
      double next =
          marks.stream()
              .skip(index + 1L)
              .filter(later -> later.mark() == event.mark())
              .mapToDouble(later -> x(later.seconds()))
              .findFirst()
              .orElse(LEFT + WIDTH + 30);
      int room = (int) ((next - at - 18) / LETTER);
      if (!undone && room >= Math.min(12, Math.max(1, event.text().length()))) {
        add(
            "<text class='%s' x='%.1f' y='%d'>%s</text>",
            kind, at + 9, baseline, shortened(event.text(), room));
      }
    }
  }

  private void drawRequest(Event request, double until, String kind, String answer, int top) {
    double width = Math.max(1.5, x(until) - x(request.seconds()));
    String label =
        request.word(1)
            + (kind.equals("answered") ? "" : ": " + answer.replaceFirst("^@comms \\d+ ", ""));
    add(
        "<g><title>%s&#10;%s</title><rect class='%s' x='%.1f' y='%d' width='%.1f' height='%d'/>",
        shortened(request.text(), LONGEST_TITLE),
        shortened(answer, LONGEST_TITLE),
        kind,
        x(request.seconds()),
        top + 1,
        width,
        BAR);
    if (width > LETTER * request.word(1).length() + 14) {
      add(
          "<text class='verb' x='%.1f' y='%d'>%s</text>",
          x(request.seconds()) + 6, top + 14, shortened(label, (int) ((width - 8) / LETTER)));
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
        add(
            "<path class='r%d' d='%sH%d'><title>rank %d</title></path>",
            rank % COLOURS, path, LEFT + WIDTH, rank);
      }
    }
  }

  private static String shortened(String text, int most) {
    return HtmlReport.escape(text.length() <= most ? text : text.substring(0, most - 1) + "…");
  }

  private double x(double seconds) {
    return LEFT + WIDTH * Math.min(1, seconds / end);
  }

  @SuppressWarnings("AnnotateFormatMethod") // Not worth a dependency on the annotation.
  private void add(String format, Object... values) {
    svg.append(String.format(Locale.ROOT, format, values));
  }
}
