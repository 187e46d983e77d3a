package io.github.commskit.internal.report;

import com.google.gson.JsonArray;
import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import com.google.gson.JsonParseException;
import com.google.gson.JsonParser;
import io.github.commskit.internal.KitException;
import io.github.commskit.internal.Text;
import io.github.commskit.internal.evidence.Failure;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** An earlier run's verdicts, from its {@code comms-report.json}. */
public final class Baseline {
  private static final String FILE = "comms-report.json";

  private final Map<String, Stored> scenarios = new LinkedHashMap<>();
  private final boolean stackTraces;

  /** Whether a report is of a run that broke off, and so lacks scenarios that it should have. */
  private boolean incomplete;

  /** How a scenario compares. */
  enum Change {
    NEW("new", true),
    CHANGED("changed in kind or place", true),
    NO_LONGER_CHECKED("no longer checked", true),
    FIXED("fixed", false),
    NOT_IN_THE_BASELINE("not in the baseline", false),
    SAME("failing as before", false);

    final String words;
    final boolean failsTheBuild;

    Change(String words, boolean failsTheBuild) {
      this.words = words;
      this.failsTheBuild = failsTheBuild;
    }
  }

  /** The first release wrote no findings. */
  private record Stored(
      Verdict verdict, String message, List<String> findings, boolean stackTraces) {}

  private Baseline(boolean stackTraces) {
    this.stackTraces = stackTraces;
  }

  /**
   * Reads reports.
   *
   * @param paths each a report, or a directory with reports below it, such as those of shards
   * @param stackTraces whether the run that is compared with them has stack traces
   */
  public static Optional<Baseline> read(List<Path> paths, boolean stackTraces) {
    Baseline baseline = new Baseline(stackTraces);
    paths.stream().flatMap(path -> reportsAt(path).stream()).forEach(baseline::add);
    return paths.isEmpty() ? Optional.empty() : Optional.of(baseline);
  }

  private static List<Path> reportsAt(Path path) {
    if (!Files.isDirectory(path)) {
      return List.of(path);
    }
    try (Stream<Path> files = Files.walk(path)) {
      List<Path> reports = files.filter(file -> file.endsWith(FILE)).sorted().toList();
      if (reports.isEmpty()) {
        throw unfit(path, "has no " + FILE);
      }
      return reports;
    } catch (IOException | UncheckedIOException e) {
      throw unfit(path, "cannot be read: " + e.getMessage());
    }
  }

  private void add(Path file) {
    try {
      JsonObject report = JsonParser.parseString(textOf(file)).getAsJsonObject();
      int format = field(report, "formatVersion").getAsInt();
      if (format != JsonReport.FORMAT_VERSION) {
        throw unfit(
            file, "has format " + format + ", which a later release of comms wrote; upgrade");
      }
      JsonArray stored = field(report, "scenarios").getAsJsonArray();
      if (stored.isEmpty()) {
        throw unfit(file, "has no verdicts: its run ended before the first scenario");
      }
      boolean traced = report.has("stackTraces") && report.get("stackTraces").getAsBoolean();
      stored.forEach(scenario -> addScenario(scenario.getAsJsonObject(), traced));
      incomplete |= report.has("error");
    } catch (IOException e) {
      throw unfit(file, "cannot be read: " + e);
    } catch (JsonParseException
        | IllegalStateException
        | IllegalArgumentException
        | UnsupportedOperationException
        | ClassCastException e) {
      String reason = e instanceof NoSuchField ? ": " + e.getMessage() : "";
      throw unfit(file, "is not a whole " + FILE + reason);
    }
  }

  /** A shell on Windows stores what it is given as UTF-16, with a byte order mark. */
  private static String textOf(Path file) throws IOException {
    byte[] bytes = Files.readAllBytes(file);
    boolean wide = bytes.length > 0 && (bytes[0] & 0xfe) == 0xfe;
    return new String(bytes, wide ? StandardCharsets.UTF_16 : StandardCharsets.UTF_8);
  }

  private void addScenario(JsonObject scenario, boolean traced) {
    List<String> findings = new ArrayList<>();
    Optional.ofNullable(scenario.get("finding")).ifPresent(id -> findings.add(id.getAsString()));
    Optional.ofNullable(scenario.getAsJsonArray("otherFindings"))
        .ifPresent(ids -> ids.forEach(id -> findings.add(id.getAsString())));
    scenarios.put(
        field(scenario, "id").getAsString(),
        new Stored(
            Verdict.valueOf(
                field(scenario, "verdict")
                    .getAsString()
                    .toUpperCase(Locale.ROOT)
                    .replace('-', '_')),
            scenario.has("message") ? scenario.get("message").getAsString() : "",
            findings,
            traced));
  }

  private static final class NoSuchField extends IllegalArgumentException {
    private static final long serialVersionUID = 1L;

    NoSuchField(String name) {
      super("`" + name + "` is missing");
    }
  }

  private static JsonElement field(JsonObject object, String name) {
    return Optional.ofNullable(object.get(name)).orElseThrow(() -> new NoSuchField(name));
  }

  private static KitException unfit(Path file, String why) {
    return new KitException("comms.baseline: " + file + " " + why);
  }

  /** Nothing for a scenario that passes as before, ended with an error, or never was checked. */
  Optional<Change> changeOf(Result result) {
    Stored stored = scenarios.get(result.id());
    if (stored == null && incomplete && result.verdict() == Verdict.FAILED) {
      return Optional.of(Change.NEW);
    } else if (stored == null) {
      return Optional.of(Change.NOT_IN_THE_BASELINE).filter(change -> result.verdict().isResult());
    }
    boolean failedBefore = stored.verdict().isResult() && stored.verdict() != Verdict.PASSED;
    return switch (result.verdict()) {
      case PASSED -> failedBefore ? Optional.of(Change.FIXED) : Optional.empty();
      case FAILED, KNOWN_FAILURE ->
          failedBefore
              ? Optional.of(
                  result.failures().stream().allMatch(failure -> has(stored, failure))
                      ? Change.SAME
                      : Change.CHANGED)
              : Optional.of(Change.NEW).filter(change -> result.verdict() == Verdict.FAILED);
      case UNSUPPORTED, SKIPPED ->
          Optional.of(Change.NO_LONGER_CHECKED).filter(change -> stored.verdict().isResult());
      case ERROR -> Optional.empty();
    };
  }

  /** Where only one of the two runs had stack traces, the kinds alone can be compared. */
  private boolean has(Stored stored, Failure failure) {
    return stored.findings().isEmpty()
        || stored.findings().stream()
            .anyMatch(
                id ->
                    id.equals(failure.findingId())
                        || (id.startsWith(Text.word(failure.kind()) + "-")
                            && stored.stackTraces() != stackTraces));
  }

  String describe(String id) {
    Stored stored = Objects.requireNonNull(scenarios.get(id));
    return String.join(", ", stored.findings())
        + ": "
        + Text.printable(Result.headlineOf(stored.message()));
  }

  /** The ids of each change that there is, the worst change first. */
  Map<Change, List<String>> compare(Report report) {
    Map<Change, List<String>> changes = new EnumMap<>(Change.class);
    BiConsumer<Change, String> add =
        (change, id) -> changes.computeIfAbsent(change, key -> new ArrayList<>()).add(id);
    report
        .results()
        .forEach(result -> changeOf(result).ifPresent(change -> add.accept(change, result.id())));
    // A transport that the stack no longer names has no ids, and so no verdicts either.
    Set<String> catalogue = report.facts().ids().collect(Collectors.toSet());
    scenarios.forEach(
        (id, stored) -> {
          if (stored.verdict().isResult()
              && !id.contains("#")
              && id.contains("@")
              && !catalogue.contains(id)
              && report.settings().selection().takes(List.of(id), false)) {
            add.accept(Change.NO_LONGER_CHECKED, Text.printable(id));
          }
        });
    return changes;
  }
}
