package io.github.commskit.it;

import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import io.github.commskit.StackFailure;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;

/**
 * A finding with no stack trace is named by the method whose check failed. Users store those ids in
 * baselines and known failures, so such a method keeps its name. -Dit.rewrite adds new ones.
 */
class FindingIdsTest {
  private static final Path NAMES = Places.MODULE.resolve("src/test/resources/check-names.txt");

  @Test
  void noCheckIsRenamed() throws IOException {
    Set<String> checks =
        new ClassFileImporter()
                .withImportOption(ImportOption.Predefined.DO_NOT_INCLUDE_TESTS)
                .importPackages("io.github.commskit")
                .get(StackFailure.class)
                .getConstructorCallsToSelf()
                .stream()
                .map(
                    call ->
                        call.getOriginOwner().getName().replaceAll(".*\\.|\\$.*", "")
                            + "."
                            + call.getOrigin().getName())
                .filter(name -> !name.startsWith("StackFailure."))
                .collect(Collectors.toCollection(TreeSet::new));
    assertThat(checks)
        .as("renaming a check changes the id of its finding")
        .containsAll(Files.readAllLines(NAMES));

    if (Boolean.getBoolean("it.rewrite")) {
      Files.write(NAMES, checks);
    }
    assertThat(Files.readAllLines(NAMES)).as("run: mvn package -Dit.rewrite").containsAll(checks);
  }
}
