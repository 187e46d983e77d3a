package io.github.commskit.internal.report;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.commskit.FailureKind;
import io.github.commskit.StackFailure;
import io.github.commskit.internal.Directories;
import io.github.commskit.internal.evidence.Event;
import io.github.commskit.internal.evidence.Failure;
import io.github.commskit.internal.evidence.Note;
import io.github.commskit.internal.evidence.Place;
import io.github.commskit.internal.gate.CatalogueEntry;
import io.github.commskit.internal.gate.Gate;
import io.github.commskit.internal.gate.Result;
import io.github.commskit.internal.outcome.Fact;
import io.github.commskit.internal.outcome.Facts;
import io.github.commskit.internal.session.HelloReplies;
import io.github.commskit.internal.session.HelloReply;
import io.github.commskit.internal.settings.Settings;
import io.github.commskit.internal.settings.SettingsReader;
import io.github.commskit.internal.time.Delay;
import java.io.IOException;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What a rank prints stays text in every report. */
class HostileTextTest {
  private static final String HOSTILE =
      "<script>x</script>' onload='y\n```\n::stop-commands::z ##[error]w \u001b[2J ]]>";

  @Test
  void nothingBecomesMarkupOrACommand(@TempDir Path base) throws IOException {
    Settings settings =
        SettingsReader.read(
            Map.of("comms.baseDirectory", base.toString(), "comms.stack", "reference"), Map.of());
    Path reports = settings.reporting().directory();
    Directories.write(reports.resolve("a.b/rank-0.log"), HOSTILE);
    List<String> printed = new ArrayList<>();
    CatalogueEntry entry =
        new CatalogueEntry("a.b", "A", HOSTILE, Set.of(CatalogueEntry.Trait.SELECTED));
    HelloReply hello =
        HelloReplies.of(
            "stack=x can= note="
                + URLEncoder.encode(HOSTILE, StandardCharsets.UTF_8)
                + " version=<script>");
    Recorder recorder =
        new Recorder(RunFacts.atStart(settings), (level, text) -> printed.add(text));
    recorder.begin(
        new RunFacts(
            settings,
            Instant.EPOCH,
            "process",
            Optional.of(hello),
            new Gate(
                List.of(),
                Optional.empty(),
                false,
                settings.schedule().selection(),
                List.of(entry)),
            true));
    List<Event> events =
        Stream.of(Event.Kind.values())
            .map(kind -> new Event(0.1, 0, kind, 1, HOSTILE, HOSTILE))
            .toList();
    Failure failure =
        Failure.at(
            new Place("", HOSTILE.replace('\n', ' '), List.of()), FailureKind.CRASH, HOSTILE);
    Fact failed = new Fact.Failed(failure, Delay.NONE, false, new StackFailure(HOSTILE));
    recorder.record(
        new Result(
            "a.b",
            entry,
            new Facts(List.of(failed), events, List.of(new Note(HOSTILE, true)), Duration.ZERO)));
    recorder.finish();

    assertThat(Files.readString(reports.resolve("index.html")))
        .contains("&lt;script&gt;")
        .doesNotContain("<script", "' onload", "\u001b");
    assertThat(Files.readString(reports.resolve("TEST-A.xml")))
        .doesNotContain("<script", "\u001b", "]]>");
    assertThat(Files.readAllLines(reports.resolve("annotations.txt")))
        .hasSize(2)
        .allSatisfy(line -> assertThat(line).startsWith("::error title=").doesNotContain("##["));
    assertThat(Files.readAllLines(reports.resolve("summary.md")))
        .filteredOn(line -> line.equals("````"))
        .hasSize(6);
    assertThat(String.join("\n", printed)).doesNotContain("\u001b", "##[");
  }
}
