package io.github.commskit.it;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.Gson;
import com.google.gson.JsonArray;
import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** What a finished build printed and wrote. */
record Outcome(int status, String log, Path directory, Duration took) {
  record Scenario(String id, String verdict, double seconds, String message) {}

  Path reports() {
    return directory.resolve("target/comms-reports");
  }

  String file(String nameInReports) {
    try {
      return Files.readString(reports().resolve(nameInReports));
    } catch (IOException e) {
      throw new AssertionError("no " + nameInReports + " after this build:\n" + log, e);
    }
  }

  JsonObject report() {
    return JsonParser.parseString(file("comms-report.json")).getAsJsonObject();
  }

  List<Scenario> scenarios() {
    return List.of(new Gson().fromJson(report().get("scenarios"), Scenario[].class));
  }

  /** The scenarios whose ids match a glob; there must be some. */
  List<Scenario> scenarios(String glob) {
    String pattern = Pattern.quote(glob).replace("*", "\\E.*\\Q");
    List<Scenario> matching =
        scenarios().stream().filter(scenario -> scenario.id().matches(pattern)).toList();
    assertThat(matching).as("scenarios that match %s in %s", glob, directory).isNotEmpty();
    return matching;
  }

  Outcome assertSucceeded() {
    assertThat(status).as(log).isZero();
    return this;
  }

  /** The build failed, and the line on which Maven gives the cause has all these words. */
  Outcome assertFailed(String... words) {
    assertThat(status).as(log).isNotZero();
    assertThat(log).contains("Failed to execute goal");
    String cause = log.substring(log.indexOf("Failed to execute goal"));
    Stream.of(words).forEach(word -> assertThat(cause).contains(word));
    return this;
  }

  /** The scenarios that match these globs are unsupported, and all others have passed. */
  Outcome assertPassedAllBut(String... unsupported) {
    List<String> expected =
        Stream.of(unsupported).flatMap(glob -> scenarios(glob).stream()).map(Scenario::id).toList();
    assertThat(scenarios("*"))
        .as("unexpected verdicts in %s", directory)
        .filteredOn(
            scenario ->
                !scenario
                    .verdict()
                    .equals(expected.contains(scenario.id()) ? "unsupported" : "passed"))
        .isEmpty();
    return this;
  }

  /** Every scenario that matches the glob has this verdict, and all these words in its message. */
  Outcome assertVerdict(String glob, String verdict, String... words) {
    for (Scenario scenario : scenarios(glob)) {
      assertThat(scenario.verdict()).as("%s in %s", scenario, directory).isEqualTo(verdict);
      Stream.of(words)
          .forEach(
              word ->
                  assertThat(scenario.message())
                      .as("%s in %s", scenario.id(), directory)
                      .contains(word));
    }
    return this;
  }

  /** Each failed scenario's first finding. */
  Map<String, String> findingsByScenario() {
    return report().getAsJsonArray("scenarios").asList().stream()
        .map(JsonElement::getAsJsonObject)
        .filter(scenario -> scenario.has("finding"))
        .collect(
            Collectors.toMap(
                scenario -> scenario.get("id").getAsString(),
                scenario -> scenario.get("finding").getAsString()));
  }

  /** The run's finding; there must be exactly one. */
  JsonObject onlyFinding() {
    JsonArray findings = report().getAsJsonArray("findings");
    assertThat(findings).as(log).hasSize(1);
    return findings.get(0).getAsJsonObject();
  }

  /** By scenario, in the report's order. */
  Map<String, String> verdicts() {
    Map<String, String> verdicts = new LinkedHashMap<>();
    scenarios().forEach(scenario -> verdicts.put(scenario.id(), scenario.verdict()));
    return verdicts;
  }
}
