package io.github.commskit.it;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.commskit.internal.Directories;
import io.github.commskit.internal.settings.Misspellings;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** What the user brings: files, secrets, names, libraries and packages. */
class InputsIT {
  private static Build failing(String script) throws IOException {
    Build build =
        Build.withNoPom().asProcesses().with("ranks", 1).with("scenarios", "program.runs");
    Files.writeString(build.directory().resolve("rank.sh"), script + "\nexit 1\n");
    return build;
  }

  private static List<Path> filesIn(Path directory) throws IOException {
    try (Stream<Path> files = Files.walk(directory)) {
      return files.filter(Files::isRegularFile).toList();
    }
  }

  private static void edit(Path file, String old, String replacement) throws IOException {
    assertThat(file).content().contains(old);
    Files.writeString(file, Files.readString(file).replace(old, replacement));
  }

  @Test
  void aRunDeletesAllThatTheLastOneWroteAndNothingElse() throws IOException {
    Build build =
        failing("echo x | tee $COMMS_OUTPUT_DIR/out; kill -SEGV $$").with("program", "sh rank.sh");
    Path reports = build.verify().assertFailed().reports();
    Path report = reports.resolve("comms-report.json");
    Path baseline = Files.copy(report, reports.resolve("base.json"));
    Path notes = Files.writeString(reports.resolve("program.runs/rank-0/notes"), "mine");

    build.with("baseline", baseline).verify().assertVerdict("*", "known-failure");
    String last = Files.readString(report);
    build.with("baseline", report).verify().assertFailed("would replace", "name the copy");
    assertThat(report).hasContent(last);
    build.with("baseline", baseline).with("ranks", 0).verify().assertFailed("comms.ranks");

    assertThat(filesIn(reports))
        .filteredOn(file -> !file.endsWith(".comms-reports") && !file.endsWith("libraries.log"))
        .containsExactlyInAnyOrder(baseline, notes);
  }

  @Test
  void noSecretIsInAnyOutputAndTheReplayLineWorks() throws IOException {
    Build build =
        failing(
                """
                { echo "$@"; env | grep 9Xw; } | sed 's|/|\\\\/|g' | tee "$COMMS_OUTPUT_DIR/debug.txt"
                echo "@comms-note $DB_PASS"
                [ "$2 $DB_PASS" = "a9Xw7 b9Xw/7Lm" ] && echo as before
                """)
            .with("program", "sh rank.sh --password a9Xw7 db://me:c9Xw7Lm@host")
            .with("environment.DB_PASS", "b9Xw/7Lm")
            .argument("-Dsonar.login=d9Xw7Lm");

    Outcome outcome = build.verify().assertFailed().assertVerdict("*", "failed", "as before");

    assertThat(outcome.log()).doesNotContain("9Xw");
    assertThat(filesIn(outcome.reports()))
        .allSatisfy(file -> assertThat(file).content().doesNotContain("9Xw"));
    assertThat(outcome.file("program.runs/rank-0/debug.txt")).contains("DB_PASS=<secret>");
    String replay =
        Pattern.compile("replay: (.*)")
            .matcher(outcome.log())
            .results()
            .findFirst()
            .orElseThrow()
            .group(1);
    build
        .paste("PASSWORD=a9Xw7 PASSWORD_2=c9Xw7Lm DB_PASS=b9Xw/7Lm; " + replay)
        .assertVerdict("*", "failed", "as before");
  }

  @Test
  void norIsOneThatTheStackPutsIntoItsHello() throws IOException {
    Outcome outcome =
        failing(
                """
                read n rest; echo "@comms $n ok protocol=1 stack=sh can=bootstrap note=for-$LICENCE"
                cat >/dev/null; exit 0
                """)
            .with("command", "sh rank.sh")
            .with("scenarios", "protocol.end-of-input")
            .with("environment.LICENCE", "a9Xw7Lm")
            .verify();

    assertThat(outcome.log()).contains("for-<secret>").doesNotContain("9Xw");
    assertThat(filesIn(outcome.reports()))
        .allSatisfy(file -> assertThat(file).content().doesNotContain("9Xw"));
  }

  @Test
  void theKitKnowsEachParameterOfThePlugin() {
    assertThat(
            Pattern.compile("\\$\\{comms\\.(\\w+)}")
                .matcher(Repository.CURRENT.pluginDescriptor())
                .results()
                .map(expression -> expression.group(1))
                .distinct())
        .containsExactlyInAnyOrderElementsOf(
            Misspellings.PARAMETERS.stream()
                .filter(name -> !name.matches("environment|jdkToolchain"))
                .toList());
  }

  @Test
  void aSlipInThePomIsAnError() throws IOException {
    Build build = Build.of("python-rank");
    edit(build.directory().resolve("pom.xml"), "command>", "comand>");

    build.verify().assertFailed("<comand>", "did you mean <command>?");
  }

  @Test
  void theKitAndTheProjectEachKeepTheirGsonAlsoWithoutThePlugin() throws IOException {
    Build build = Build.of("own-scenario").asProcesses().with("ranks", 1);
    edit(
        build.directory().resolve("pom.xml"),
        "<dependencies>",
        """
        <dependencies><dependency>
          <groupId>com.google.code.gson</groupId><artifactId>gson</artifactId>
          <version>${comms.gson}</version>
        </dependency>\
        """);
    Files.writeString(
        build.directory().resolve("src/test/java/com/example/GsonScenario.java"),
        """
        package com.example;

        import org.junit.jupiter.api.*;

        @io.github.commskit.CommsScenario
        class GsonScenario {
          @Test
          void hasTheOldOne(io.github.commskit.Job job) {
            job.ranks().join(job.rank(0).root());
            Assertions.assertThrows(
                NoSuchMethodException.class,
                () -> com.google.gson.JsonArray.class.getMethod("asList"));
          }
        }
        """);

    Outcome outcome =
        build
            .with("gson", "2.8.9")
            .with("stack", "reference")
            .with("scenarios", "GsonScenario")
            .argument("-Dtest=GsonScenario")
            .run("verify");

    outcome.assertSucceeded().assertVerdict("GsonScenario#hasTheOldOne", "passed");
    assertThat(outcome.log()).contains("Tests run: 1, Failures: 0, Errors: 0, Skipped: 0");
  }

  @Test
  void aRankInAContainerFindsTheUsersPythonPackages() throws IOException {
    assertFindsUserPackages(Build.withNoPom().inContainers());
  }

  @Test
  @Tag("sweep")
  void soDoesOneInAGuestWhereLibfabricFitsTheDevice() throws IOException {
    Outcome outcome = assertFindsUserPackages(Build.withNoPom().inGuests());

    assertThat(outcome.file("program.runs/rank-0.log")).startsWith("universe 16");
  }

  private static Outcome assertFindsUserPackages(Build build) throws IOException {
    Tier.require(Tier.PYTHON);
    Path home = Places.fresh("home");
    String site =
        Shell.run(
            "env", "HOME=" + home, "/usr/bin/python3", "-c", "import site; print(site.USER_SITE)");
    Directories.write(Path.of(site.strip(), "installed.py"), "");
    Directories.write(home.resolve(".local/share/keyrings/login"), "");
    Files.writeString(
        build.directory().resolve("rank.py"),
        """
        import installed, os
        assert os.listdir(os.path.expanduser("~/.local")) == ["lib"]
        print("universe", os.environ.get("FI_UNIVERSE_SIZE"))
        """);

    return build
        .onItsOwnRuntime()
        .with("environment.HOME", home)
        .with("program", "/usr/bin/python3 rank.py")
        .with("ranks", 1)
        .with("scenarios", "program.runs")
        .verify()
        .assertVerdict("*", "passed");
  }
}
