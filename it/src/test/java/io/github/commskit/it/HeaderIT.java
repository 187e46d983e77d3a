package io.github.commskit.it;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** comms_rank.h and comms_nccl_net.h, through the programs in it/ranks/header. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class HeaderIT {
  private static final int MAX_LINE = 64 << 20;

  private final Path directory = Places.fresh("header");
  private final Path probe = directory.resolve("probe");

  @BeforeAll
  void compileAsC99() {
    Tier.require(Tier.COMPILER);
    compile("cc", "c", "c99", "probe.c", probe);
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
    compile("c++", "c++", "c++11", "probe.c", program);
    assertThat(answers(program, "1 root size=1\n2 leave\n"))
        .containsExactly("@comms 1 error no root", "@comms 2 ok");
  }

  @Test
  void batchesAreParsedAndFramed() throws IOException {
    assertThat(
            answers(
                "1 write-batch to=0 data=01000000aa0000000002000000bbcc\n"
                    + "2 write-batch to=0 data=02000000aa\n"
                    + "3 write-batch to=0 data=00000000 tags=1,2\n"
                    + "4 write-batch to=0 data=00000000 tags=1\n"))
        .containsExactly(
            "@comms 1 error 3 messages, the last of 2 bytes",
            "@comms 2 error write-batch needs data= with whole frames",
            "@comms 3 error write-batch needs tags= with a tag for each message",
            "@comms 4 unsupported tags= needs the capability tags");
  }

  @Test
  void anNcclNetTableNeedsNoGlue() {
    Outcome outcome =
        table("cc", "c", "c99", 12)
            .with(
                "scenarios",
                "transport.*,!*.partitioned,cleanup.finalize,cleanup.connect-failure,cookie.default-refused")
            .verify()
            .assertSucceeded()
            .assertVerdict("*", "passed");

    Stream.of("*.grouped@*", "*.flush@*", "*.finalize@*").forEach(outcome::scenarios);
  }

  @ParameterizedTest
  @ValueSource(ints = {6, 10})
  void inCxxOlderTablesRunAndTheirDefectsShow(int abi) {
    Tier.require(Tier.GLOO);
    table("c++", "c++", "c++11", abi)
        .with("timeout", 2)
        .with(
            "environment.FIXTURE_DEFECTS",
            "accept-keeps-socket,connect-crashes-on-bad-tag,never-notices-dead-peer")
        .with(
            "scenarios",
            "transport.grouped,transport.bad-handle,transport.peer-killed,cleanup.accept-failure.hello-only")
        .verify()
        .assertVerdict("transport.grouped@*", "passed")
        .assertVerdict("transport.bad-handle@*", "failed", "SIGSEGV", "the table's connect")
        .assertVerdict("transport.peer-killed@*", "unsupported", "did not notice")
        .assertVerdict("cleanup.accept-failure.*", "failed", "kept 20 sockets");
  }

  /** The fixture plugin's table, linked into a program on comms_nccl_net.h. */
  private static Build table(String compiler, String language, String standard, int abi) {
    Build build = Build.withNoPom().asProcesses();
    Path program = build.directory().resolve("rank");
    compile(
        compiler,
        language,
        standard,
        "net.c",
        program,
        "-DABI=" + abi,
        "-DTABLE=ncclNetPlugin_v" + abi,
        "-xnone",
        Fixtures.netPlugin(abi).toString());
    return build.with("command", Fixtures.command(program, ""));
  }

  private static void compile(
      String compiler,
      String language,
      String standard,
      String source,
      Path program,
      String... more) {
    Stream<String> command =
        Stream.of(
            compiler,
            "-x" + language,
            "-std=" + standard,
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
            Fixtures.SOURCES.resolve("header").resolve(source).toString());
    Shell.run(Stream.concat(command, Stream.of(more)).toArray(String[]::new));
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
