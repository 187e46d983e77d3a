package io.github.commskit.internal.settings;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.commskit.internal.Directories;
import io.github.commskit.internal.KitException;
import io.github.commskit.internal.ReportFiles;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ReportsDirectoryTest {
  private static final String JSON = "{\"scenarios\": [{\"id\": \"a.b\"}]}";

  @TempDir private Path base;
  private Path reports;

  @BeforeEach
  void findTheReports() {
    reports = base.resolve("target/comms-reports");
  }

  private void begin(String... namesAndValues) {
    Map<String, String> properties = new HashMap<>(Map.of("comms.baseDirectory", base.toString()));
    for (int index = 0; index < namesAndValues.length; index += 2) {
      properties.put("comms." + namesAndValues[index], namesAndValues[index + 1]);
    }
    ReportsDirectory directory = SettingsReader.reportsDirectory(properties);
    directory.claim();
    directory.empty();
  }

  /** It never ends, as if it were killed. */
  private void run() throws IOException {
    begin();
    ReportFiles.write(reports.resolve("comms-report.json"), "{}");
    ReportFiles.write(reports.resolve("comms-report.json"), JSON);
    ReportFiles.write(reports.resolve("index.html"), "page");
    for (String log : List.of("a.b/rank-0.log", "a.b/again/rank-0/two\nlines %", "c/rank-0.log")) {
      try (OutputStream out = ReportFiles.open(reports.resolve(log))) {
        out.write('x');
      }
    }
  }

  private Path put(String name) {
    Directories.write(reports.resolve(name), "mine");
    return reports.resolve(name);
  }

  private List<String> left() throws IOException {
    Path top = reports.toRealPath();
    try (Stream<Path> files = Files.walk(top)) {
      return files
          .skip(1)
          .map(file -> top.relativize(file).toString())
          .filter(name -> !name.equals(ReportFiles.LIST))
          .toList();
    }
  }

  @Test
  void theLastRunsFilesGoAndAllOthersStay() throws IOException {
    run();
    Stream.of("notes", "TEST-mine.xml", "a.b/gdb.txt", "old/comms-report.json").forEach(this::put);
    Files.createDirectory(reports.resolve("empty"));

    begin();

    assertThat(left())
        .containsExactlyInAnyOrder(
            "notes",
            "TEST-mine.xml",
            "a.b",
            "a.b/gdb.txt",
            "old",
            "old/comms-report.json",
            "empty");
  }

  @Test
  void aNameThatARunOnceUsedIsFreeForTheUser() throws IOException {
    run();
    begin();
    Path own = put("c/rank-0.log");

    begin();

    assertThatThrownBy(() -> ReportFiles.open(own)).hasMessageContaining(own + " is where");
    assertThat(own).hasContent("mine");
  }

  @Test
  void aScenarioDeletesOnlyItsOwnEvidence() throws IOException {
    run();
    put("a.b/again/notes");

    ReportFiles.delete(reports.resolve("a.b/again"));

    assertThat(left())
        .contains("a.b/rank-0.log", "a.b/again/notes", "c/rank-0.log")
        .doesNotContain("a.b/again/rank-0");
  }

  @Test
  void aLinkToTheUsersFolderLosesNothing() throws IOException {
    Files.createDirectories(reports.getParent());
    Files.createSymbolicLink(reports, Files.createDirectory(base.resolve("thesis")));
    put("chapter");
    run();

    begin();

    assertThat(left()).containsExactly("chapter");
  }

  @Test
  void nothingIsDeletedOrWrittenThroughALinkInTheDirectory() throws IOException {
    run();
    Path moved = Files.move(reports.resolve("c"), base.resolve("kept"));
    Files.createSymbolicLink(reports.resolve("c"), moved);

    begin();

    assertThatThrownBy(() -> ReportFiles.write(reports.resolve("c/ranks.txt"), ""))
        .hasMessageContaining("move it");
    assertThat(moved.toFile().list()).containsExactly("rank-0.log");
    assertThat(reports.resolve("c")).isSymbolicLink();
  }

  @Test
  void aFileOfTheUsersInPlaceOfAReportIsRefusedAndTheOtherReportsGo() throws IOException {
    run();
    Path own = put("index.html");

    assertThatThrownBy(this::begin).hasMessageContaining(own + " is where a report goes");

    assertThat(own).hasContent("mine");
    assertThat(left()).containsExactly("index.html");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "target/comms-reports/comms-report.json",
        "target/comms-reports",
        "target",
        "link.json",
        "linked/comms-report.json",
        "linked",
        "shards"
      })
  void aBaselineThatTheRunWouldReplaceIsRefusedAndKept(String baseline) throws IOException {
    run();
    Path report = reports.resolve("comms-report.json");
    Files.createSymbolicLink(base.resolve("link.json"), report);
    Files.createSymbolicLink(base.resolve("linked"), reports);
    Files.createSymbolicLink(
        Files.createDirectories(base.resolve("shards/1")).resolve("comms-report.json"), report);

    assertThatThrownBy(() -> begin("baseline", baseline))
        .isInstanceOf(KitException.class)
        .hasMessageStartingWith("comms.baseline: ")
        .hasMessageContaining("name the copy");

    assertThat(left()).containsExactly("comms-report.json");
    assertThat(report).hasContent(JSON);
    begin();
    assertThat(left()).isEmpty();
  }

  @Test
  void aCopyInTheDirectoryIsAGoodBaseline() throws IOException {
    run();
    Files.copy(reports.resolve("comms-report.json"), reports.resolve("base.json"));

    begin("baseline", "target/comms-reports/base.json");
    begin();

    assertThat(left()).containsExactly("base.json");
  }

  @Test
  void aReportThatAMisspeltParameterNamesIsKept() throws IOException {
    run();

    begin("basline", "target/comms-reports/comms-report.json");

    assertThat(left()).containsExactly("comms-report.json");
  }

  @Test
  void aNamedDirectoryThatIsInUseForSomethingElseIsRefused() {
    Path own = put("comms-report.json");

    assertThatThrownBy(() -> begin("reportsDirectory", "target"))
        .hasMessageContaining("holds other files");
    assertThatThrownBy(this::begin).hasMessageContaining(own + " is where a report goes");
    assertThat(own).hasContent("mine");
  }

  @Test
  void inADirectoryWithAMarkAndNoListTheReportsAreKnownByTheirNames() throws IOException {
    Directories.write(reports.resolve(ReportFiles.LIST), "Each run of comms empties this.\n");
    Stream.of(
            "index.html",
            "TEST-io.github.commskit.scenarios.A.xml",
            "TEST-com.example.OwnScenario.xml",
            "runtime/rank0.log",
            "hello/rank@socket.log",
            "a.b/transcript.log",
            "a.b/rank-1/debug.txt",
            "base.json",
            "TEST-mine.xml",
            "a.b/notes",
            "a.b.kept/transcript.log")
        .forEach(this::put);
    Directories.write(reports.resolve("comms-report.json"), JSON);
    Files.setLastModifiedTime(
        put("a.b/rank-0/later"), FileTime.fromMillis(System.currentTimeMillis() + 60_000));

    begin();

    assertThat(left())
        .containsExactlyInAnyOrder(
            "base.json",
            "TEST-mine.xml",
            "a.b",
            "a.b/notes",
            "a.b/rank-0",
            "a.b/rank-0/later",
            "a.b.kept",
            "a.b.kept/transcript.log");
  }
}
