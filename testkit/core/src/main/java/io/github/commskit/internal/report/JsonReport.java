package io.github.commskit.internal.report;

import com.google.gson.GsonBuilder;
import io.github.commskit.internal.Directories;
import io.github.commskit.internal.Text;
import io.github.commskit.internal.session.HelloReply;
import java.util.LinkedHashMap;
import java.util.Map;

/** Writes {@code comms-report.json}. Fields may be added; none is ever renamed or removed. */
final class JsonReport {
  private static final int FORMAT_VERSION = 1;

  private JsonReport() {}

  static void write(Report report) {
    Map<String, Object> top = new LinkedHashMap<>();
    top.put("formatVersion", FORMAT_VERSION);
    top.put("runtime", report.runtime());
    top.put("ranks", report.settings().ranks());
    top.put("seed", report.settings().seed());
    report.stack().ifPresent(stack -> top.put("stack", stack(stack)));
    report.error().ifPresent(error -> top.put("error", error));
    top.put("staleKnownFailures", report.staleKnownFailures());
    top.put("scenarios", report.results().stream().map(JsonReport::scenario).toList());
    Directories.write(
        report.settings().reportsDirectory().resolve("comms-report.json"),
        new GsonBuilder().setPrettyPrinting().disableHtmlEscaping().create().toJson(top) + "\n");
  }

  private static Map<String, Object> stack(HelloReply stack) {
    Map<String, Object> fields = new LinkedHashMap<>();
    fields.put("name", stack.name());
    fields.put("version", stack.version());
    fields.put("capabilities", stack.can());
    fields.put("note", stack.remark());
    return fields;
  }

  private static Map<String, Object> scenario(Result result) {
    Map<String, Object> fields = new LinkedHashMap<>();
    fields.put("id", result.id());
    fields.put("verdict", Text.word(result.verdict()));
    fields.put("seconds", result.seconds());
    fields.put("message", result.message());
    return fields;
  }
}
