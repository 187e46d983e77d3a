package io.github.commskit.it;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** What compiled against the released comms_rank.h compiles against the current one. */
class ReleasedHeaderIT {
  private static final String RELEASED_FLAGS =
      "-pedantic -Wall -Wextra -Wshadow -Wconversion -Werror -pthread";
  private static final String NAMES = Fixtures.SOURCES + "/header/released_names.c";
  private static final String REQUESTS =
      """
      1 root size=1
      2 join id=00 rank=1 size=3
      3 allgather data=0aff
      4 connect as=0 handle=00
      5 connect as=0 handle=00 colour=red
      6 recv
      7 leave
      """;

  enum Language {
    C99("cc -xc -std=c99", Tier.COMPILER),
    CXX11("c++ -xc++ -std=c++11", Tier.GLOO);

    private final String compiler;
    private final Tier tier;

    Language(String compiler, Tier tier) {
      this.compiler = compiler;
      this.tier = tier;
    }

    void compile(Path include, String... arguments) {
      Tier.require(tier);
      Stream<String> command = Stream.of((compiler + " " + RELEASED_FLAGS).split(" "));
      Shell.run(
          Stream.of(command, Stream.of("-I" + include), Stream.of(arguments))
              .flatMap(words -> words)
              .toArray(String[]::new));
    }
  }

  private static Path releasedInclude;

  @BeforeAll
  static void findTheReleasedHeader() {
    releasedInclude = Release.sources().resolve("testkit/include");
  }

  @ParameterizedTest
  @EnumSource
  void everyPublicNameKeepsItsTypeOrValue(Language language) {
    language.compile(releasedInclude, "-fsyntax-only", NAMES);
    language.compile(Fixtures.INCLUDE, "-fsyntax-only", NAMES);
  }

  @ParameterizedTest
  @CsvSource({
    "unavailable, absent, comms_stack_has_unavailable",
    "const char* address;, const void* address;, comms_call_has_address",
    "COMMS_REFS = 1024, COMMS_REFS = 512, COMMS_REFS_is_kept"
  })
  void aChangedNameTypeOrValueIsABreak(String from, String to, String complaint)
      throws IOException {
    Path include = Places.fresh("header");
    String text = Files.readString(releasedInclude.resolve("comms_rank.h"));
    Files.writeString(include.resolve("comms_rank.h"), text.replace(from, to));

    assertThatThrownBy(() -> Language.C99.compile(include, "-fsyntax-only", NAMES))
        .hasMessageContaining(complaint);
  }

  @ParameterizedTest
  @EnumSource
  void theReleasedProbeAnswersAsItDid(Language language) throws IOException {
    assertThat(answers(language, Fixtures.INCLUDE))
        .hasSameSizeAs(REQUESTS.lines().toList())
        .isEqualTo(answers(language, releasedInclude));
  }

  @Test
  void theReleasedGlooProgramBuilds() {
    Tier.require(Tier.COMPILER, Tier.GLOO);
    String project = Release.project("gloo").directory().toString();
    Shell.run("cp", Fixtures.INCLUDE + "/comms_rank.h", project);
    Shell.run("make", "-C", project, "INCLUDE=.");
  }

  private static List<String> answers(Language language, Path include) throws IOException {
    Path directory = Places.fresh("probe");
    Files.writeString(directory.resolve("requests"), REQUESTS);
    language.compile(
        include, "-o", directory + "/probe", Release.sources() + "/it/ranks/header/probe.c");
    return Shell.run("env", "-C", directory.toString(), "sh", "-c", "./probe <requests 2>log")
        .lines()
        .toList();
  }
}
