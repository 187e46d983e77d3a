package io.github.commskit.it;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.commskit.Capability;
import io.github.commskit.CommsScenario;
import io.github.commskit.Scenario;
import io.github.commskit.internal.plan.Verb;
import java.io.IOException;
import java.lang.reflect.Method;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.io.IOUtils;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** The manual says what the code does. With -Dit.rewrite the catalogue is written anew. */
class ManualTest {
  private static final Path ROOT = Places.MODULE.getParent();
  private static final Pattern SAMPLE =
      Pattern.compile("<!-- from (\\S+) -->\n```\\w*\n(.*?)```", Pattern.DOTALL);
  private static final Pattern LINK = Pattern.compile("]\\(([\\w/.-]+)\\.md[)#]");

  static Stream<Path> pages() throws IOException {
    try (Stream<Path> pages = Files.list(Manual.PAGES)) {
      return Stream.concat(Stream.of(ROOT.resolve("README.md")), pages.sorted().toList().stream());
    }
  }

  @ParameterizedTest
  @MethodSource("pages")
  void samplesComeFromFilesThatTheTestsRunAndLinksLeadToPages(Path page) throws IOException {
    String text = Files.readString(page);
    List<MatchResult> samples = SAMPLE.matcher(text).results().toList();
    assertThat(samples).hasSize(text.split("<!-- from ", -1).length - 1);
    for (MatchResult sample : samples) {
      assertThat(Files.readString(ROOT.resolve(sample.group(1))))
          .containsIgnoringWhitespaces(sample.group(2));
    }
    LINK.matcher(text)
        .results()
        .forEach(link -> assertThat(page.resolveSibling(link.group(1) + ".md")).exists());
  }

  @Test
  void theCatalogueIsThatOfTheCode() throws IOException, ClassNotFoundException {
    List<String> rows = new ArrayList<>();
    for (String name :
        IOUtils.resourceToString("/META-INF/comms/scenario-classes", StandardCharsets.UTF_8)
            .lines()
            .toList()) {
      Class<?> owner = Class.forName(name);
      Stream.of(owner.getDeclaredMethods())
          .filter(method -> method.isAnnotationPresent(Scenario.class))
          .forEach(method -> rows.add(row(owner, method)));
    }
    Collections.sort(rows);
    String table = "| Id | What must hold | Needs |\n|---|---|---|\n" + String.join("", rows);
    if (Boolean.getBoolean("it.rewrite")) {
      Manual.rewrite("scenarios.md", table);
    }
    assertThat(Manual.generated("scenarios.md"))
        .as("run: mvn package -Dit.rewrite")
        .isEqualTo(table);
  }

  @Test
  void theStepsOfAPlanAreThoseOfTheCode() throws IOException {
    String table =
        Stream.of(Verb.values())
            .map(verb -> "| `%s` | `%s` |\n".formatted(verb.usage(), verb.example()))
            .collect(Collectors.joining("", "| Form | Example |\n|---|---|\n", ""));
    if (Boolean.getBoolean("it.rewrite")) {
      Manual.rewrite("plans.md", table);
    }
    assertThat(Manual.generated("plans.md")).as("run: mvn package -Dit.rewrite").isEqualTo(table);
  }

  private static String row(Class<?> owner, Method method) {
    Scenario scenario = method.getAnnotation(Scenario.class);
    Set<Capability> needs = EnumSet.noneOf(Capability.class);
    needs.addAll(List.of(owner.getAnnotation(CommsScenario.class).needs()));
    needs.addAll(List.of(scenario.needs()));
    String variant =
        Stream.of(method.getParameterTypes())
            .filter(Class::isEnum)
            .map(type -> "." + type.getSimpleName().toUpperCase(Locale.ROOT))
            .collect(Collectors.joining());
    return "| `%s%s%s`%s | %s | %s |\n"
        .formatted(
            scenario.id(),
            variant,
            needs.contains(Capability.TRANSPORT)
                ? "@T"
                : needs.contains(Capability.COMMUNICATORS) ? "[@T]" : "",
            Stream.of(method.getAnnotationsByType(Tag.class))
                    .anyMatch(tag -> tag.value().equals("slow"))
                ? " (slow)"
                : "",
            scenario.checks(),
            Stream.concat(
                    needs.stream()
                        .map(need -> need.name().toLowerCase(Locale.ROOT).replace('_', '-')),
                    Stream.of(scenario.onlyFor()).filter(word -> !word.isEmpty()))
                .distinct()
                .collect(Collectors.joining(", ")));
  }
}
