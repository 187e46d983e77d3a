package io.github.commskit.it;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;

/** comms_rank.h, through the program in it/ranks/header. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class HeaderIT {
  private static final int MAX_LINE = 64 << 20;

  private final Path directory = Places.fresh("header");
  private final Path probe = directory.resolve("probe");

  @BeforeAll
  void compileAsC99() {
    Tier.require(Tier.COMPILER);
    compile("cc", "-xc", "-std=c99", probe);
  }

  @Test
  void helloListsOnlyCapabilitiesWhoseCallbacksAreAllSet() throws IOException {
    assertThat(answers("1 hello protocol=1\n"))
        .containsExactly("@comms 1 ok protocol=1 stack=header_probe can=bootstrap,abort,deadline");
  }

  @Test
  void takesUnknownKeysRepeatedSpacesCrLfAndEitherCase() throws IOException {
    assertThat(answers("\n 1  allgather  future=x data=0aFf\r\n2 allgather data="))
        .containsExactly("@comms 1 ok data=0aff", "@comms 2 ok data=");
  }

  @Test
  void theStacksOutputGoesToStandardError() throws IOException {
    assertThat(answers("1 allgather data=00\n")).containsExactly("@comms 1 ok data=00");
    assertThat(directory.resolve("log")).hasContent("noise with no newline");
  }

  @Test
  void whatIsNotOfferedIsUnsupported() throws IOException {
    assertThat(
            answers(
                "1 dance\n"
                    + "2 recv\n"
                    + "3 root size=1 address=a:1\n"
                    + "4 join id= rank=0 size=2\n"
                    + "5 barrier ranks=0,1\n"))
        .containsExactly(
            "@comms 1 unsupported no verb dance",
            "@comms 2 unsupported no verb recv",
            "@comms 3 unsupported address= needs the capability address",
            "@comms 4 ok",
            "@comms 5 unsupported ranks= needs the capability groups");
  }

  @Test
  void aMalformedRequestIsAnErrorThatNamesTheKey() throws IOException {
    assertThat(answers("1 allgather data=abc\n2 connect as=1024 handle=\n3 root\n"))
        .containsExactly(
            "@comms 1 error allgather needs data= with hex bytes",
            "@comms 2 error connect needs as= with a number from 0 to 1023",
            "@comms 3 error root needs size= with a number from 1 to 2147483647");
  }

  @Test
  void aCallbackCanAnswerPendingAndReadOtherKeys() throws IOException {
    assertThat(answers("1 connect as=0 handle=00\n2 connect as=0 handle=00 colour=red\n"))
        .containsExactly("@comms 1 pending", "@comms 2 unsupported red");
  }

  @Test
  void abortReachesARequestThatRuns() throws IOException {
    assertThat(answers("1 join id=00 rank=1 size=3\n2 barrier\n3 abort\n4 leave\n"))
        .containsExactlyInAnyOrder(
            "@comms 1 ok", "@comms 2 error rank 1 of 3 was aborted", "@comms 3 ok", "@comms 4 ok");
  }

  @Test
  void quitAndTheEndOfInputEndAProgramThatIsStuck() throws IOException {
    assertThat(answers("1 barrier\n2 quit\n3 abort\n")).isEmpty();
    assertThat(answers("1 barrier\n")).isEmpty();
  }

  @Test
  void linesMayHave64MiBAndNoMore() throws IOException {
    String start = "1 allgather  data=";
    String hex = "5a".repeat((MAX_LINE - start.length()) / 2);
    List<String> answers = answers(start + hex + "\n" + start + hex + "5a\n3 leave\n");
    assertThat(answers.get(0).equals("@comms 1 ok data=" + hex)).as("the data came back").isTrue();
    assertThat(answers.subList(1, answers.size()))
        .containsExactly("@comms 1 error the request is longer than 64 MiB", "@comms 3 ok");
  }

  @Test
  void inCxxAnExceptionIsAnError() throws IOException {
    Tier.require(Tier.GLOO);
    Path program = directory.resolve("probe++");
    compile("c++", "-xc++", "-std=c++11", program);
    assertThat(answers(program, "1 root size=1\n2 leave\n"))
        .containsExactly("@comms 1 error no root", "@comms 2 ok");
  }

  private static void compile(String compiler, String language, String standard, Path program) {
    Shell.run(
        compiler,
        language,
        standard,
        "-pedantic",
        "-Wall",
        "-Wextra",
        "-Wshadow",
        "-Wconversion",
        "-Werror",
        "-pthread",
        "-I" + Fixtures.INCLUDE,
        "-o",
        program.toString(),
        Fixtures.SOURCES.resolve("header/probe.c").toString());
  }

  private List<String> answers(String requests) throws IOException {
    return answers(probe, requests);
  }

  private List<String> answers(Path program, String requests) throws IOException {
    Path input = Files.writeString(directory.resolve("requests"), requests);
    try {
      return Shell.run(
              "sh",
              "-c",
              "exec \"$0\" <\"$1\" 2>\"$2\"",
              program.toString(),
              input.toString(),
              directory.resolve("log").toString())
          .lines()
          .toList();
    } finally {
      Files.delete(input);
    }
  }
}
