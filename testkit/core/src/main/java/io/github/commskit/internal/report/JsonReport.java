package io.github.commskit.internal.report;

import com.google.gson.Gson;
import com.google.gson.GsonBuilder;
import io.github.commskit.internal.ReportFiles;
import io.github.commskit.internal.Text;
import io.github.commskit.internal.gate.Baseline;
import io.github.commskit.internal.gate.BaselineFiles;
import io.github.commskit.internal.session.HelloReply;
import io.github.commskit.internal.settings.KnownFailure;
import io.github.commskit.internal.settings.Secrets;
import io.github.commskit.internal.settings.Settings;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.commons.text.CaseUtils;

/** Writes {@code comms-report.json}. Fields may be added; none is ever renamed or removed. */
final class JsonReport {

  private static final Gson GSON =
      new GsonBuilder().setPrettyPrinting().disableHtmlEscaping().create();

  private JsonReport() {}

  static void write(Report report) {
    Map<String, Object> top = new LinkedHashMap<>();
    top.put("formatVersion", BaselineFiles.FORMAT_VERSION);
    top.put("ended", report.ended());
    top.put("runtime", report.facts().runtime());
    top.put("ranks", report.settings().schedule().ranks());
    top.put("ranksPerHost", report.settings().schedule().ranksPerHost());
    top.put("seed", report.settings().schedule().seed());
    top.put("stackTraces", report.facts().stackTraces());
    report
        .facts()
        .stack()
        .ifPresent(stack -> top.put("stack", stack(stack, report.settings().subject().secrets())));
    report.error().ifPresent(error -> top.put("error", error));
    top.put("staleKnownFailures", report.stale().stream().map(KnownFailure::text).toList());
    top.put(
        "findings",
        Finding.all(report).stream().map(finding -> finding(finding, report.settings())).toList());
    report.changes().ifPresent(changes -> top.put("baseline", changes(changes)));
    report
        .explored()
        .ifPresent(
            explored ->
                top.put(
                    "exploration",
                    new TreeMap<>(
                        Map.of(
                            "plans",
                            explored.plans(),
                            "seconds",
                            explored.searched().toMillis() / 1000.0))));
    top.put("scenarios", report.results().stream().map(JsonReport::scenario).toList());
    ReportFiles.write(
        report.settings().reporting().directory().resolve("comms-report.json"),
        GSON.toJson(top) + "\n");
  }

  private static Map<String, Object> stack(HelloReply stack, Secrets secrets) {
    Map<String, Object> fields = new LinkedHashMap<>();
    fields.put("name", stack.name());
    fields.put("version", stack.version());
    fields.put("capabilities", stack.can());
    fields.put("note", secrets.hide(stack.remark()));
    return fields;
  }

  private static Map<String, Object> finding(Finding finding, Settings settings) {
    Map<String, Object> fields = new LinkedHashMap<>();
    fields.put("id", finding.id());
    fields.put("kind", Text.word(finding.kind()));
    fields.put("summary", finding.summary());
    fields.put("code", finding.code());
    finding
        .sourceIn(settings.reporting().sourceRoot(), settings.subject().baseDirectory())
        .ifPresent(
            source -> {
              fields.put("file", source.file());
              fields.put("line", source.line());
            });
    fields.put("scenarios", finding.results().stream().map(Row::id).toList());
    return fields;
  }

  private static Map<String, List<String>> changes(Map<Baseline.Change, List<String>> changes) {
    Map<String, List<String>> fields = new LinkedHashMap<>();
    for (Baseline.Change change : Baseline.Change.values()) {
      fields.put(
          CaseUtils.toCamelCase(change.name(), false, '_'),
          changes.getOrDefault(change, List.of()));
    }
    return fields;
  }

  private static Map<String, Object> scenario(Row result) {
    Map<String, Object> fields = new LinkedHashMap<>();
    fields.put("id", result.id());
    fields.put("verdict", Text.word(result.verdict()));
    fields.put("seconds", result.seconds());
    fields.put("message", result.message());
    List<String> findings = result.findingIds();
    if (!findings.isEmpty()) {
      fields.put("kind", Text.word(result.failures().get(0).kind()));
      fields.put("finding", findings.get(0));
    }
    if (findings.size() > 1) {
      fields.put("otherFindings", findings.subList(1, findings.size()));
    }
    result
        .result()
        .reproducer()
        .ifPresent(
            plan -> {
              fields.put("plan", plan.file());
              fields.put("steps", plan.steps());
              fields.put("replays", plan.replays());
              fields.put("replayFailures", plan.replayFailures());
            });
    return fields;
  }
}
