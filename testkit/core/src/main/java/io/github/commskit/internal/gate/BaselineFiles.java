package io.github.commskit.internal.gate;

import com.google.gson.Gson;
import com.google.gson.JsonParseException;
import io.github.commskit.FailureKind;
import io.github.commskit.internal.KitException;
import io.github.commskit.internal.Text;
import io.github.commskit.internal.gate.Baseline.Stored;
import io.github.commskit.internal.outcome.Verdict;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The reports that {@code comms.baseline} names, of this release or of an earlier one. */
public final class BaselineFiles {
  public static final int FORMAT_VERSION = 1;

  private static final String FILE = "comms-report.json";
  private static final Pattern SIGNAL = Pattern.compile("crashed (with|in)|a shell's status for");
  private static final String EXIT = "exited with status";

  private final Map<Path, StoredReport> reports = new LinkedHashMap<>();

  private record StoredReport(
      @Nullable Integer formatVersion,
      @Nullable Integer ranks,
      boolean stackTraces,
      @Nullable StoredStack stack,
      @Nullable List<StoredScenario> scenarios) {}

  private record StoredStack(String name) {}

  private record StoredScenario(
      @Nullable String id,
      @Nullable String verdict,
      @Nullable String message,
      @Nullable String finding,
      @Nullable List<String> otherFindings) {}

  /** Each path is a report, or a directory with reports below it, such as those of shards. */
  public BaselineFiles(List<Path> paths) {
    paths.stream()
        .flatMap(path -> reportsAt(path).stream())
        .forEach(file -> reports.put(file, read(file)));
    // Refuses what is wrong with the files themselves, before anything has been started.
    merge(true);
  }

  /**
   * Gives the baseline of a run, and refuses reports that are about something else.
   *
   * @param stackTraces whether that run has stack traces
   */
  public Optional<Baseline> forRunOf(String stack, int ranks, boolean stackTraces) {
    reports.forEach(
        (file, report) -> {
          String other = report.stack() == null ? stack : report.stack().name();
          int size = Objects.requireNonNullElse(report.ranks(), ranks);
          if (!stack.equals(other) || size != ranks) {
            throw unfit(
                file,
                "is of %s with %s, and this run is of %s with %s; name a report of the same stack and size"
                    .formatted(other, Text.count(size, "rank"), stack, Text.count(ranks, "rank")));
          }
        });
    return reports.isEmpty() ? Optional.empty() : Optional.of(merge(stackTraces));
  }

  private Baseline merge(boolean stackTraces) {
    Map<String, Stored> scenarios = new LinkedHashMap<>();
    Map<String, Path> sources = new HashMap<>();
    reports.forEach(
        (file, report) -> {
          for (StoredScenario scenario : required(file, "scenarios", report.scenarios())) {
            String id = required(file, "id", required(file, "id", scenario).id());
            Stored stored = stored(file, scenario, report.stackTraces() == stackTraces);
            Stored earlier = scenarios.putIfAbsent(id, stored);
            sources.putIfAbsent(id, file);
            if (earlier != null && !agree(earlier, stored)) {
              throw unfit(
                  file,
                  "and " + sources.get(id) + " disagree on " + id + "; keep only one of them");
            }
          }
        });
    return new Baseline(scenarios);
  }

  private static boolean agree(Stored one, Stored other) {
    return (one.verdict() == other.verdict() || (one.failed() && other.failed()))
        && Set.copyOf(one.findings()).equals(Set.copyOf(other.findings()));
  }

  /** Where only one of two runs had stack traces, the kinds alone can be compared. */
  private static Stored stored(Path file, StoredScenario scenario, boolean idsCompare) {
    String word = required(file, "verdict", scenario.verdict());
    Verdict verdict =
        Stream.of(Verdict.values())
            .filter(each -> Text.word(each).equalsIgnoreCase(word))
            .findFirst()
            .orElseThrow(() -> notWhole(file, ": `" + word + "` is no verdict"));
    String message = Objects.requireNonNullElse(scenario.message(), "");
    List<String> findings =
        Stream.concat(
                Stream.ofNullable(scenario.finding()),
                Stream.ofNullable(scenario.otherFindings()).flatMap(List::stream))
            .toList();
    Set<FailureKind> kinds = EnumSet.allOf(FailureKind.class);
    if (findings.isEmpty() && verdict.isResult() && verdict != Verdict.PASSED) {
      // Release 40e046d stored no kinds.
      if (!SIGNAL.matcher(message).find() && !message.contains(EXIT)) {
        kinds.removeAll(Set.of(FailureKind.CRASH, FailureKind.EXIT, FailureKind.SANITIZER));
      }
    } else {
      kinds.removeIf(
          kind ->
              idsCompare
                  || findings.stream().noneMatch(id -> id.startsWith(Text.word(kind) + "-")));
    }
    // Both earlier releases took an exit for a crash, and only their words tell which it was.
    if (message.contains(EXIT)
        && !SIGNAL.matcher(message).find()
        && kinds.remove(FailureKind.CRASH)) {
      kinds.add(FailureKind.EXIT);
    }
    return new Stored(verdict, Text.firstLine(message), findings, kinds);
  }

  private static List<Path> reportsAt(Path path) {
    if (!Files.isDirectory(path)) {
      return List.of(path);
    }
    try (Stream<Path> files = Files.walk(path.toRealPath())) {
      List<Path> reports = files.filter(file -> file.endsWith(FILE)).sorted().toList();
      if (reports.isEmpty()) {
        throw unfit(path, "has no " + FILE);
      }
      return reports;
    } catch (IOException | UncheckedIOException e) {
      throw unfit(path, "cannot be read: " + e.getMessage());
    }
  }

  private static StoredReport read(Path file) {
    StoredReport report;
    try {
      byte[] bytes = Files.readAllBytes(file);
      // A shell on Windows stores what it is given as UTF-16, with a byte order mark.
      boolean wide = bytes.length > 0 && (bytes[0] & 0xfe) == 0xfe;
      report =
          new Gson()
              .fromJson(
                  new String(bytes, wide ? StandardCharsets.UTF_16 : StandardCharsets.UTF_8),
                  StoredReport.class);
    } catch (IOException e) {
      throw unfit(file, "cannot be read: " + e);
    } catch (JsonParseException e) {
      throw notWhole(file, "");
    }
    int format =
        required(file, "formatVersion", required(file, "formatVersion", report).formatVersion());
    if (format != FORMAT_VERSION) {
      throw unfit(file, "has format " + format + ", which a later release of comms wrote; upgrade");
    } else if (required(file, "scenarios", report.scenarios()).isEmpty()) {
      throw unfit(file, "has no verdicts: its run ended before the first scenario");
    }
    return report;
  }

  private static <T> T required(Path file, String name, @Nullable T value) {
    return Optional.ofNullable(value)
        .orElseThrow(() -> notWhole(file, ": `" + name + "` is missing"));
  }

  private static KitException notWhole(Path file, String why) {
    return unfit(file, "is not a whole " + FILE + why);
  }

  private static KitException unfit(Path file, String why) {
    return new KitException("comms.baseline: " + file + " " + why);
  }
}
