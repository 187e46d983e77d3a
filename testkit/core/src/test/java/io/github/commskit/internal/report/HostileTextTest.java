package io.github.commskit.internal.report;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.commskit.StackFailure;
import io.github.commskit.internal.Directories;
import io.github.commskit.internal.session.HelloReply;
import io.github.commskit.internal.settings.Settings;
import io.github.commskit.internal.settings.SettingsReader;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What a rank prints stays text in every report. */
class HostileTextTest {
  private static final String HOSTILE =
      "<script>x</script>' onload='y\n```\n::stop-commands::z ##[error]w \u001b[2J ]]>";

  @Test
  void nothingBecomesMarkupOrACommand(@TempDir Path base) throws IOException {
    Settings settings =
        SettingsReader.read(Map.of("comms.baseDirectory", base.toString()), Map.of());
    Path reports = settings.reportsDirectory();
    Directories.write(reports.resolve("a.b/rank-0.log"), HOSTILE);
    Directories.write(
        reports.resolve("a.b/transcript.log"),
        "0.1 rank 0 > 1 join\n0.2 rank 0 < @comms 1 error \r0.3 rank 0 = forged " + HOSTILE);
    List<String> printed = new ArrayList<>();
    Recorder recorder = new Recorder(Report.empty(settings), (level, text) -> printed.add(text));
    recorder.begin(
        "process",
        new HelloReply(
            HOSTILE,
            HOSTILE,
            List.of(),
            List.of(),
            List.of(),
            List.of(),
            Optional.empty(),
            Optional.empty(),
            HOSTILE),
        List.of("a.b"),
        List.of());

    recorder.record(Result.thrown("a.b", "A", Duration.ZERO, new StackFailure(HOSTILE)));
    recorder.finish();

    assertThat(Files.readString(reports.resolve("index.html")))
        .contains("&lt;script&gt;")
        .doesNotContain("<script", "' onload", "\u001b");
    assertThat(Files.readString(reports.resolve("TEST-A.xml")))
        .doesNotContain("<script", "\u001b", "]]>");
    assertThat(Files.readAllLines(reports.resolve("annotations.txt")))
        .singleElement()
        .asString()
        .startsWith("::error title=a.b::")
        .doesNotContain("##[");
    assertThat(Files.readAllLines(reports.resolve("summary.md")))
        .filteredOn(line -> line.equals("````"))
        .hasSize(4);
    assertThat(String.join("\n", printed)).doesNotContain("\u001b", "##[");
  }
}
