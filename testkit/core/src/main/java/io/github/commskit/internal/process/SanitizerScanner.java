package io.github.commskit.internal.process;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Finds the first error report of a sanitizer or of Valgrind in a program's output. */
public final class SanitizerScanner {
  private static final int MOST_LINES = 60;
  private static final Pattern SANITIZER =
      Pattern.compile(
          "(?:==\\d+== ?(?:ERROR|WARNING)|^WARNING): (\\w+Sanitizer): (?!failed to|unexpected"
              + " memory|memory layout)(.*)");
  private static final Pattern UNDEFINED =
      Pattern.compile(
          "\\S+:\\d+(?::\\d+)?: runtime error: .*|\\S+\\+0x\\p{XDigit}+\\): runtime error: .*");
  private static final Pattern VALGRIND =
      Pattern.compile(
          "==\\d+== ((?:Invalid (?:read|write|free|alignment)|Mismatched free|Conditional jump or"
              + " move|Use of uninitialised|Syscall param .* (?:uninitialised|unaddressable)|Jump"
              + " to the invalid|Source and destination overlap|Argument .* has a fishy|Possible"
              + " data race|Conflicting (?:load|store)|.* are definitely lost in loss record|"
              + " *definitely lost: [1-9]|ERROR SUMMARY: [1-9]).*)");
  private static final Pattern PROCESS_PREFIX = Pattern.compile("^==\\d+== ?");

  private final List<String> lines = new ArrayList<>();
  private String tool = "";
  private String headline = "";
  private boolean complete;

  public void take(String line) {
    if (tool.isEmpty()) {
      recognise(line);
    }
    if (!tool.isEmpty() && !complete) {
      String text = PROCESS_PREFIX.matcher(line).replaceFirst("");
      lines.add(text);
      complete =
          lines.size() == MOST_LINES
              || text.startsWith("SUMMARY: ")
              || (tool.equals("Valgrind") && text.isBlank());
    }
  }

  private void recognise(String line) {
    if (line.contains("Sanitizer: ")) {
      Matcher report = SANITIZER.matcher(line);
      if (report.find()) {
        tool = report.group(1);
        headline = report.group(2).replaceFirst(" (?:on (?:unknown )?address 0x|\\(pid=).*", "");
      }
    } else if (line.contains(": runtime error: ")) {
      Matcher report = UNDEFINED.matcher(line);
      if (report.find()) {
        tool = "UndefinedBehaviorSanitizer";
        headline = report.group();
      }
    } else if (line.startsWith("==")) {
      Matcher report = VALGRIND.matcher(line);
      if (report.matches()) {
        tool = "Valgrind";
        headline = report.group(1).strip();
      }
    }
  }

  public Optional<SanitizerReport> report() {
    return tool.isEmpty()
        ? Optional.empty()
        : Optional.of(new SanitizerReport(tool, headline, List.copyOf(lines)));
  }
}
