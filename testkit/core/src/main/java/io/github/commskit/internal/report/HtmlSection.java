package io.github.commskit.internal.report;

import static io.github.commskit.internal.report.Html.escape;

import io.github.commskit.internal.Text;
import io.github.commskit.internal.evidence.EvidenceDirectory;
import io.github.commskit.internal.outcome.Verdict;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;

/** One scenario's part of {@code index.html}: message, replay, charts and logs. */
record HtmlSection(Report report, Row result) {
  private static final int SHOWN_BYTES_OF_A_FAILURE = 32 << 10;
  private static final int SHOWN_BYTES_OTHERWISE = 4 << 10;
  private static final int MOST_FILES = 20;
  private static final String LEGEND =
      """
      <p class='legend'>Requests: <i class='answered'></i> answered <i class='refused'></i> refused \
      or cut short <i class='hung'></i> never answered. <b class='fault'>▼</b> fault \
      <b class='fault'>△</b> its end <b class='crash'>✖</b> death. The transcript has their texts.</p>
      """;

  String html(boolean alwaysShown) throws IOException {
    StringBuilder html =
        new StringBuilder(
            "<section class='scenario%s' id='%s' tabindex='-1'><h3><span class='chip %s'>%3$s</span> %s <small>%s %s</small></h3>"
                .formatted(
                    alwaysShown ? " shown" : "",
                    escape(result.id()),
                    Text.word(result.verdict()),
                    Html.linkTo(result.id()),
                    Text.seconds(result.took()),
                    String.join(" ", result.findingIds())));
    if (!result.entry().checks().isEmpty()) {
      html.append("<p class='checks'>" + escape(result.entry().checks()) + "</p>");
    }
    if (!result.message().isEmpty()) {
      html.append("<pre class='message'>" + escape(result.message()) + "</pre>");
    }
    PlanAdvice.of(report, result)
        .ifPresent(
            advice ->
                html.append(
                    "<p>"
                        + escape("I" + advice.heading().substring(1))
                        + ":</p><pre class='plan'>"
                        + escape(advice.plan().text())
                        + "</pre><p>This keeps it as a regression test:</p><pre class='replay'>"
                        + escape(advice.keep())
                        + "</pre>"));
    Path evidence = report.evidence(result);
    if (Files.isDirectory(evidence)) {
      html.append(evidence(evidence));
    }
    if (wentWrong()) {
      html.append("<pre class='replay'>" + escape(report.replay(result)) + "</pre>");
    }
    return html.append(
            "<p class='back'><a href='#top'>Findings</a> <a href='#all-scenarios'>All"
                + " scenarios</a></p></section>\n")
        .toString();
  }

  private boolean wentWrong() {
    return result.verdict().breaksBuild() || result.verdict() == Verdict.KNOWN_FAILURE;
  }

  private String evidence(Path directory) throws IOException {
    Charts charts = new Charts(result.result().facts().events(), result.message());
    List<Integer> ranks = charts.shownRanks();
    StringBuilder html = new StringBuilder();
    if (!ranks.isEmpty()) {
      html.append("<div class='chart' tabindex='0'>" + charts.svg() + "</div>" + LEGEND);
    }
    html.append("<div class='logs'>");
    List<Path> files = files(directory, ranks);
    for (Path file : files.stream().limit(MOST_FILES).toList()) {
      String name = escape(directory.relativize(file).toString());
      String link =
          Html.link(report.settings().reporting().directory().relativize(file).toString());
      if (directory.equals(file.getParent())) {
        html.append(
            "<div><details><summary>%s</summary><pre tabindex='0'>%s</pre></details><a href='%s' aria-label='open %1$s'>open</a></div>"
                .formatted(
                    name,
                    escape(
                        tail(file, wentWrong() ? SHOWN_BYTES_OF_A_FAILURE : SHOWN_BYTES_OTHERWISE)),
                    link));
      } else {
        html.append("<div><a href='" + link + "'>" + name + "</a></div>");
      }
    }
    if (files.size() > MOST_FILES || ranks.size() < charts.rankCount()) {
      String name = EvidenceDirectory.nameOf(result.id());
      html.append(
          "<small>This shows %d of %d ranks; all files are in <a href='%s/'>%s/</a></small>"
              .formatted(ranks.size(), charts.rankCount(), Html.link(name), escape(name)));
    }
    return html.append("</div>").toString();
  }

  /** The files about the whole job, then the logs of the ranks that have a lane, then the rest. */
  private static List<Path> files(Path directory, List<Integer> ranks) throws IOException {
    List<String> logs = ranks.stream().map(rank -> "rank-" + rank + ".log").toList();
    Comparator<String> order =
        Comparator.<String>comparingInt(
                name ->
                    !name.startsWith("rank-")
                        ? -1
                        : logs.contains(name) ? logs.indexOf(name) : logs.size())
            .thenComparing(Comparator.reverseOrder());
    try (Stream<Path> files = Files.walk(directory)) {
      return files
          .filter(Files::isRegularFile)
          .sorted(Comparator.comparing(file -> directory.relativize(file).toString(), order))
          .toList();
    }
  }

  private static String tail(Path file, int mostBytes) throws IOException {
    byte[] bytes = Files.readAllBytes(file);
    int cut = Math.max(0, bytes.length - mostBytes);
    return (cut == 0 ? "" : "[" + cut + " earlier bytes are in the file itself]\n")
        + new String(bytes, cut, bytes.length - cut, StandardCharsets.UTF_8);
  }
}
