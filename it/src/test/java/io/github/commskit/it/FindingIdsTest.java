package io.github.commskit.it;

import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import io.github.commskit.StackFailure;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** A finding with no stack trace is known by the name of its check, and users store those ids. */
class FindingIdsTest {
  private static final Path NAMES = Places.MODULE.resolve("src/test/resources/check-names.txt");
  private static final Path KIT = Places.MODULE.resolveSibling("testkit");
  private static final Pattern NAMED =
      Pattern.compile("new StackFailure\\(\\s*[\\w.]+,\\s*\"([a-z0-9-]+)\",");

  @Test
  void everyBuiltInCheckHasAName() {
    assertThat(
            new ClassFileImporter()
                .withImportOption(ImportOption.Predefined.DO_NOT_INCLUDE_TESTS)
                .importPackages("io.github.commskit")
                .get(StackFailure.class)
                .getConstructorCallsToSelf())
        .filteredOn(call -> call.getTarget().getRawParameterTypes().size() < 3)
        .extracting(call -> call.getOriginOwner().getSimpleName())
        .as("those that only carry a failure whose place is known otherwise")
        .containsOnly("StackFailure", "Symptom", "JobEnd", "CommsExtension");
  }

  /** -Dit.rewrite adds new names. */
  @Test
  void noCheckIsRenamed() throws IOException {
    List<String> names;
    try (Stream<Path> files = Files.walk(KIT)) {
      names =
          files
              .filter(file -> file.toString().matches(".*/src/main/.*\\.java"))
              .flatMap(file -> NAMED.matcher(RunningBuild.read(file)).results())
              .map(found -> found.group(1))
              .sorted()
              .toList();
    }

    assertThat(names)
        .as("renaming a check changes the id of its finding")
        .doesNotHaveDuplicates()
        .containsAll(Files.readAllLines(NAMES));
    if (Boolean.getBoolean("it.rewrite")) {
      Files.write(NAMES, names);
    }
    assertThat(Files.readAllLines(NAMES)).as("run: mvn package -Dit.rewrite").containsAll(names);
  }
}
