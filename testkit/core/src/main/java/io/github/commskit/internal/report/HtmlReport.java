package io.github.commskit.internal.report;

import io.github.commskit.internal.Directories;
import io.github.commskit.internal.KitException;
import io.github.commskit.internal.Text;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.commons.text.StringEscapeUtils;

/** Writes {@code index.html}: one page, with no script and nothing to fetch. */
final class HtmlReport {
  private static final String LEGEND =
      """
      <p class='legend'>Requests: <i class='answered'></i> answered <i class='refused'></i> refused \
      or cut short <i class='hung'></i> never answered. <b class='fault'>▼</b> fault \
      <b class='fault'>△</b> its end <b class='crash'>✖</b> death. Point at one for its text.</p>
      """;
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
  private final Map<String, String> checks;
  private final StringBuilder html = new StringBuilder();

  private HtmlReport(Report report, Map<String, String> checks) {
    this.report = report;
    this.checks = checks;
  }

  /** The map says for each id what the scenario checks. */
  static void write(Report report, Map<String, String> checks) {
    try {
      Directories.write(
          report.settings().reportsDirectory().resolve("index.html"),
          new HtmlReport(report, checks).page());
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
    html.append("<h1>" + title + "</h1><p>" + escape(report.circumstances()) + "</p>");
    verdict();
    matrix();
    failures();
    others();
    return html.append("</html>\n").toString();
  }

  private void verdict() {
    Report.Conclusion conclusion = report.conclusion();
    html.append(
        conclusion.outcome() == Report.Outcome.PASSED
            ? "<p class='conclusion good'>The run passed.</p><p>"
            : "<p class='conclusion bad'>" + escape(conclusion.sentence()) + "</p><p>");
    for (Verdict verdict : Verdict.values()) {
      int count = report.having(verdict).size();
      if (count > 0) {
        html.append(
            "<span class='chip %s'>%s %d %1$s</span> "
                .formatted(Text.word(verdict), SIGNS.get(verdict), count));
      }
    }
    html.append("</p>");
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
                  + HtmlSection.anchor(report, result)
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

  /** Each cause is open once; the failures that share it are folded below. */
  private void failures() throws IOException {
    Collection<List<Result>> causes = report.causes(Verdict.FAILED, Verdict.ERROR);
    if (!causes.isEmpty()) {
      html.append("<h2>Failures</h2>" + LEGEND);
    }
    for (List<Result> alike : causes) {
      html.append("<section class='cause'>");
      scenario(alike.get(0), true);
      if (alike.size() > 1) {
        html.append("<details><summary>Likewise: " + (alike.size() - 1) + " more</summary>");
        for (Result result : alike.subList(1, alike.size())) {
          scenario(result, false);
        }
        html.append("</details>");
      }
      html.append("</section>");
    }
  }

  private void others() throws IOException {
    List<Result> others =
        report.results().stream().filter(result -> !result.verdict().breaksBuild()).toList();
    if (others.size() == report.results().size() && !others.isEmpty()) {
      html.append("<h2>Scenarios</h2>" + LEGEND);
    } else if (!others.isEmpty()) {
      html.append("<h2>Other scenarios</h2>");
    }
    for (Result result : others) {
      scenario(result, false);
    }
  }

  private void scenario(Result result, boolean open) throws IOException {
    html.append(new HtmlSection(report, result, checks.getOrDefault(result.id(), "")).html(open));
  }
}
