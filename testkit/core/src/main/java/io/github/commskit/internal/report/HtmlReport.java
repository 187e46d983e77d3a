package io.github.commskit.internal.report;

import io.github.commskit.internal.Directories;
import io.github.commskit.internal.KitException;
import io.github.commskit.internal.Text;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.commons.text.StringEscapeUtils;

/** Writes {@code index.html}: one page, with no script and nothing to fetch. */
final class HtmlReport {
  private static final int SHOWN_BYTES_OF_A_FAILURE = 32 << 10;
  private static final int SHOWN_BYTES_OTHERWISE = 4 << 10;
  private static final int MOST_FILES = 20;
  private static final Pattern LAST_TIME = Pattern.compile("^ *(\\d+\\.\\d+) ", Pattern.MULTILINE);
  private static final Map<Verdict, String> SIGNS =
      Map.of(
          Verdict.PASSED,
          "✓",
          Verdict.FAILED,
          "✗",
          Verdict.KNOWN_FAILURE,
          "≈",
          Verdict.UNSUPPORTED,
          "–",
          Verdict.SKIPPED,
          "?",
          Verdict.ERROR,
          "!");

  private final Report report;
  private final StringBuilder html = new StringBuilder();

  private HtmlReport(Report report) {
    this.report = report;
  }

  static void write(Report report) {
    try {
      Directories.write(
          report.settings().reportsDirectory().resolve("index.html"),
          new HtmlReport(report).page());
    } catch (IOException e) {
      throw new KitException("cannot write index.html: " + e, e);
    }
  }

  static String escape(String text) {
    return StringEscapeUtils.escapeXml10(Text.printable(text));
  }

  private String page() throws IOException {
    String title = escape(report.title());
    html.append(
            "<!DOCTYPE html>\n"
                + "<html lang='en'><meta charset='utf-8'><meta name='viewport'"
                + " content='width=device-width'>")
        .append(
            "<meta http-equiv='Content-Security-Policy' content=\"default-src 'none'; style-src"
                + " 'unsafe-inline'\">");
    try (InputStream style =
        Objects.requireNonNull(HtmlReport.class.getResourceAsStream("report.css"))) {
      html.append(
          "<title>"
              + title
              + "</title><style>"
              + new String(style.readAllBytes(), StandardCharsets.UTF_8)
              + "</style>");
    }
    html.append("<h1>" + title + "</h1><p>" + escape(report.circumstances()) + "</p><p>");
    for (Verdict verdict : Verdict.values()) {
      html.append(
          "<span class='chip "
              + Text.word(verdict)
              + "'>"
              + SIGNS.get(verdict)
              + " "
              + report.having(verdict).size()
              + " "
              + Text.word(verdict)
              + "</span> ");
    }
    html.append("</p>");
    report
        .error()
        .ifPresent(error -> html.append("<pre class='error'>" + escape(error) + "</pre>"));
    matrix();
    html.append(
        "<h2>Scenarios</h2><p>Bars are requests: grey answered, amber refused, red never answered."
            + " ▼ is a fault and ✖ a crash. Point at one for its text.</p>");
    for (Result result :
        report.results().stream()
            .sorted(Comparator.comparing(result -> !result.verdict().breaksBuild()))
            .toList()) {
      scenario(result);
    }
    return html.append("</html>\n").toString();
  }

  /** A row per family and transport, and in it a cell per case. */
  private void matrix() {
    Map<String, StringBuilder> rows = new LinkedHashMap<>();
    for (Result result : report.results()) {
      String[] nameAndTransport = result.id().split("(?=@)", 2);
      String name = nameAndTransport[0];
      int cut = name.contains("#") ? name.indexOf('#') : name.lastIndexOf('.');
      rows.computeIfAbsent(
              name.substring(0, Math.max(0, cut))
                  + (nameAndTransport.length == 2 ? " " + nameAndTransport[1] : ""),
              row -> new StringBuilder())
          .append(
              "<a class='chip "
                  + Text.word(result.verdict())
                  + "' href='#"
                  + anchor(result)
                  + "' title='"
                  + escape(Text.word(result.verdict()) + " " + result.headline())
                  + "'>"
                  + SIGNS.get(result.verdict())
                  + " "
                  + escape(name.substring(cut + 1))
                  + "</a> ");
    }
    html.append("<table>");
    rows.forEach(
        (row, cells) -> html.append("<tr><th>" + escape(row) + "</th><td>" + cells + "</td></tr>"));
    html.append("</table>");
  }

  private void scenario(Result result) throws IOException {
    boolean bad = result.verdict().breaksBuild();
    // The anchor is inside, because a browser opens closed details to show a link's target.
    html.append(
        "<details"
            + (bad ? " open" : "")
            + "><summary><span class='chip "
            + Text.word(result.verdict())
            + "'>"
            + Text.word(result.verdict())
            + "</span> "
            + escape(result.id())
            + " <small>"
            + Text.seconds(result.took())
            + "</small></summary><div id='"
            + anchor(result)
            + "'>");
    if (!result.message().isEmpty()) {
      html.append(
          "<pre>"
              + escape(result.message() + (bad ? "\nreplay: " + report.replay(result) : ""))
              + "</pre>");
    }
    Path evidence = report.evidence(result);
    if (Files.isDirectory(evidence)) {
      String transcript = tail(evidence.resolve("transcript.log"), Integer.MAX_VALUE);
      double end =
          LAST_TIME
              .matcher(transcript)
              .results()
              .mapToDouble(time -> Double.parseDouble(time.group(1)))
              .max()
              .orElse(0);
      html.append(
          Charts.draw(
              Trace.parse(
                  transcript + "\n" + tail(evidence.resolve("descriptors.log"), Integer.MAX_VALUE)),
              end));
      try (Stream<Path> files = Files.list(evidence)) {
        for (Path file :
            files
                .filter(path -> !path.endsWith("descriptors.log"))
                .sorted(Comparator.reverseOrder())
                .limit(MOST_FILES)
                .toList()) {
          html.append(
              "<details><summary>"
                  + escape(String.valueOf(file.getFileName()))
                  + "</summary><pre>"
                  + escape(tail(file, bad ? SHOWN_BYTES_OF_A_FAILURE : SHOWN_BYTES_OTHERWISE))
                  + "</pre></details>");
        }
      }
    }
    html.append("</div></details>\n");
  }

  private String anchor(Result result) {
    return "s" + report.results().indexOf(result);
  }

  private static String tail(Path file, int mostBytes) throws IOException {
    byte[] bytes = Files.isRegularFile(file) ? Files.readAllBytes(file) : new byte[0];
    int cut = Math.max(0, bytes.length - mostBytes);
    return (cut == 0 ? "" : "[" + cut + " earlier bytes are in the file itself]\n")
        + new String(bytes, cut, bytes.length - cut, StandardCharsets.UTF_8);
  }
}
