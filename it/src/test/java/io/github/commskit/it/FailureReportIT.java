package io.github.commskit.it;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import javax.xml.transform.stream.StreamSource;
import javax.xml.validation.SchemaFactory;
import javax.xml.validation.Validator;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** What a maintainer with no POM gets from a run with a pass, a hang, a crash and a leak. */
class FailureReportIT {
  private static final String HANG = "stray.transport.wrong-cookie@socket";
  private static final String CRASH = "stray.root.junk";
  private static final String LEAK = "cleanup.listen-close@socket";
  private static final String HOSTILE =
      "</pre></svg><script>document.title=1</script><img src=\"x.png\""
          + " onerror=\"document.title=1\">";

  private static Build build;
  private static Outcome outcome;

  @BeforeAll
  static void run() throws IOException {
    build = Build.withNoPom();
    Files.writeString(
        build.directory().resolve("my rank.sh"),
        """
        echo '%s' "$NCCL_REMARK" >&2
        exec '%s' --defect wrong-cookie-spins:%s --defect junk-is-taken-for-a-length:%s \\
          --defect close-keeps-unused-listener:%s
        """
            .formatted(HOSTILE, Fixtures.cRank(), HANG, CRASH, LEAK));
    outcome =
        build
            .asProcesses()
            .with("command", "sh 'my rank.sh'")
            .with("timeout", 2)
            .with(
                "scenarios", String.join(",", "rendezvous.basic", "ras.status", HANG, CRASH, LEAK))
            .variable("NCCL_REMARK", "it's set")
            .verify()
            .assertFailed("3 scenarios failed");
  }

  @Test
  void thePageShowsEachFailureAndKeepsHostileTextAsText() throws Exception {
    Path page = outcome.reports().resolve("index.html");
    try (Browser browser = new Browser()) {
      browser.open(page);
      browser.screenshot(Places.TARGET.resolve("index.png"));

      assertThat(browser.visible(".conclusion"))
          .singleElement()
          .asString()
          .contains("3 scenarios failed");
      assertThat(browser.visible("table a"))
          .containsExactlyInAnyOrder(
              "✓ basic", "– status", "✗ wrong-cookie", "✗ junk", "✗ listen-close");

      String hang = section(HANG);
      assertThat(browser.visible(hang + " svg text[class^=r]")).containsExactly("rank 0", "rank 1");
      assertThat(browser.visible(hang + " g:has(.hung) .verb")).contains("accept: no answer");
      assertThat(browser.visible(hang + " .fault"))
          .anyMatch(text -> text.contains("a wrong cookie"));

      String crash = section(CRASH);
      assertThat(browser.visible(crash + " .crash")).contains("crashed with SIGABRT");
      assertThat(browser.visible(crash + " .message")).singleElement().asString().contains(HOSTILE);
      assertThat(browser.visible(crash + " .logs summary"))
          .startsWith("transcript.log", "ranks.txt", "rank-0.log");
      browser.click(crash + " .logs details:nth-child(3) summary");
      assertThat(browser.visible(crash + " .logs pre"))
          .singleElement()
          .asString()
          .startsWith(HOSTILE);

      String rise =
          "document.querySelector('%s path.r1').getBBox().height".formatted(section(LEAK));
      assertThat(browser.evaluate(rise).getAsDouble())
          .as("the leaking rank's curve")
          .isGreaterThan(30);

      String passed = section("rendezvous.basic") + " svg text[class^=r]";
      assertThat(browser.visible(passed)).isEmpty();
      browser.click("table a.passed");
      browser.screenshot(Places.TARGET.resolve("index-opened.png"));
      assertThat(browser.visible(passed)).hasSize(4);

      assertThat(browser.evaluate("document.querySelectorAll('script,img').length").getAsInt())
          .isZero();
      assertThat(browser.evaluate("document.title").getAsString()).isEqualTo("c-fixture 1");
      assertThat(browser.requests()).containsExactly(page.toUri().toString());
    }
  }

  private static String section(String id) {
    return "#s" + outcome.scenarios().stream().map(Outcome.Scenario::id).toList().indexOf(id);
  }

  @Test
  void theXmlIsValidAgainstFailsafesSchema() throws Exception {
    Path schema = Places.TARGET.resolve("dependency/resources/xsd/surefire-test-report.xsd");
    Validator validator =
        SchemaFactory.newDefaultInstance().newSchema(schema.toFile()).newValidator();
    try (Stream<Path> files = Files.list(outcome.reports())) {
      List<Path> suites = files.filter(file -> file.toString().endsWith(".xml")).toList();
      assertThat(suites).hasSizeGreaterThan(3);
      for (Path suite : suites) {
        validator.validate(new StreamSource(suite.toFile()));
      }
    }
  }

  @Test
  void theReplayCommandAndTheKnownFailuresWorkWhenPasted() throws IOException {
    Build elsewhere = Build.withNoPom();
    Files.copy(
        build.directory().resolve("my rank.sh"), elsewhere.directory().resolve("my rank.sh"));
    String replay = Printed.replay(outcome, CRASH);

    Outcome again =
        elsewhere.paste(replay + Printed.match(outcome, "add this to the command:\n(.*)"));

    again.assertSucceeded().assertVerdict("*", "known-failure", "SIGABRT", "it's set");
    assertThat(again.scenarios()).extracting(Outcome.Scenario::id).containsExactly(CRASH);
    assertThat(again.report().get("seed")).isEqualTo(outcome.report().get("seed"));
  }
}
