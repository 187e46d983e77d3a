package io.github.commskit.internal.report;

import static io.github.commskit.internal.report.HtmlReport.escape;

import io.github.commskit.internal.Text;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;

/**
 * One scenario's part of {@code index.html}: message, replay, charts and logs.
 *
 * @param checks what the scenario checks, or empty
 */
record HtmlSection(Report report, Result result, String checks) {
  private static final int SHOWN_BYTES_OF_A_FAILURE = 32 << 10;
  private static final int SHOWN_BYTES_OTHERWISE = 4 << 10;
  private static final int MOST_FILES = 20;

  static String anchor(Report report, Result result) {
    return "s" + report.results().indexOf(result);
  }

  String html(boolean open) throws IOException {
    // The anchor is inside, because a browser opens closed details to show a link's target.
    StringBuilder html =
        new StringBuilder(
            "<details class='scenario'%s><summary><span class='chip %s'>%2$s</span> <b>%s</b> <small>%s</small> <span class='headline'>%s</span></summary><div id='%s'>"
                .formatted(
                    open ? " open" : "",
                    Text.word(result.verdict()),
                    escape(result.id()),
                    Text.seconds(result.took()),
                    escape(result.headline()),
                    anchor(report, result)));
    if (!checks.isEmpty()) {
      html.append("<p class='checks'>" + escape(checks) + "</p>");
    }
    if (!result.message().isEmpty()) {
      html.append("<pre class='message'>" + escape(result.message()) + "</pre>");
    }
    Path evidence = report.evidence(result);
    if (Files.isDirectory(evidence)) {
      html.append(evidence(evidence));
    }
    if (wentWrong()) {
      html.append("<pre class='replay'>" + escape(report.replay(result)) + "</pre>");
    }
    return html.append("</div></details>\n").toString();
  }

  private boolean wentWrong() {
    return result.verdict().breaksBuild() || result.verdict() == Verdict.KNOWN_FAILURE;
  }

  private String evidence(Path directory) throws IOException {
    Trace trace =
        Trace.parse(
            tail(directory.resolve("transcript.log"), Integer.MAX_VALUE)
                + "\n"
                + tail(directory.resolve("descriptors.log"), Integer.MAX_VALUE));
    List<Integer> ranks = trace.ranksToShow(result.message());
    StringBuilder html = new StringBuilder(Charts.draw(trace, ranks)).append("<div class='logs'>");
    List<Path> files = files(directory, ranks);
    for (Path file : files.stream().limit(MOST_FILES).toList()) {
      html.append(
          "<details><summary>%s</summary><pre>%s</pre></details>"
              .formatted(
                  escape(String.valueOf(file.getFileName())),
                  escape(
                      tail(file, wentWrong() ? SHOWN_BYTES_OF_A_FAILURE : SHOWN_BYTES_OTHERWISE))));
    }
    if (files.size() > MOST_FILES || ranks.size() < trace.ranks().size()) {
      html.append(
          "<small>This shows %d of %d ranks; all logs are in %s/</small>"
              .formatted(
                  ranks.size(), trace.ranks().size(), escape(Evidence.directoryName(result.id()))));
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
    try (Stream<Path> files = Files.list(directory)) {
      return files
          .filter(file -> !file.endsWith("descriptors.log"))
          .sorted(Comparator.comparing(file -> String.valueOf(file.getFileName()), order))
          .toList();
    }
  }

  private static String tail(Path file, int mostBytes) throws IOException {
    byte[] bytes = Files.isRegularFile(file) ? Files.readAllBytes(file) : new byte[0];
    int cut = Math.max(0, bytes.length - mostBytes);
    return (cut == 0 ? "" : "[" + cut + " earlier bytes are in the file itself]\n")
        + new String(bytes, cut, bytes.length - cut, StandardCharsets.UTF_8);
  }
}
