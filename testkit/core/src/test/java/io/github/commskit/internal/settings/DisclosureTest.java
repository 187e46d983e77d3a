package io.github.commskit.internal.settings;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class DisclosureTest {
  /** In place of Maven, the replay line runs a command that prints its arguments. */
  private static Settings typed(Map<String, String> caller, String... assignments) {
    Map<String, String> properties = new HashMap<>();
    List<String> words = new ArrayList<>(List.of("printf", "%s|"));
    for (String assignment : assignments) {
      String[] parts = assignment.split("=", 2);
      properties.put(parts[0], parts[1]);
      words.add("-D" + assignment);
    }
    for (int index = 0; index < words.size(); index++) {
      properties.put("comms.replay.%04d".formatted(index), words.get(index));
    }
    return SettingsReader.read(properties, caller);
  }

  private static String paste(String line, Map<String, String> variables) throws IOException {
    ProcessBuilder shell = new ProcessBuilder("bash", "-c", line).redirectErrorStream(true);
    shell.environment().putAll(variables);
    return new String(shell.start().getInputStream().readAllBytes(), StandardCharsets.UTF_8);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      value = {
        "./rank --password opensesame|PASSWORD|opensesame",
        "./rank --dbpass open-sesame-now|DBPASS|open-sesame-now",
        "./rank --api-key=opensesame -v|API_KEY|opensesame",
        "./rank -p open-sesame|ARGUMENT|open-sesame",
        "./rank --unheard-of Zk3q9Xw7Lm|UNHEARD_OF|Zk3q9Xw7Lm",
        "./rank 7f3a9c1e-55b2-4d08|ARGUMENT|7f3a9c1e-55b2-4d08",
        "./rank redis://me:opensesame@db:6379/0|PASSWORD|opensesame",
        "./rank https://opensesame@host/x|PASSWORD|opensesame",
        "./rank 'https://host/x?a=1&token=opensesame'|TOKEN|opensesame",
        "./rank -o user=me,pwd=opensesame|PWD_2|opensesame",
        "./rank '{\"secret\":\"opensesame\"}'|SECRET|opensesame",
        "./rank -H 'Authorization: opensesame'|AUTHORIZATION|opensesame",
        "env DB_PASS=opensesame ./rank|DB_PASS|opensesame",
        "sh -c 'GH_PAT=opensesame ./rank && true'|GH_PAT|opensesame",
        "sh -c './rank --password \"open sesame\"'|PASSWORD|open sesame"
      })
  void aSecretInTheCommandIsGivenByName(String command, String name, String secret)
      throws IOException {
    Settings settings = typed(Map.of("PWD", "/"), "comms.program=" + command);

    assertThat(settings.reporting().replay()).doesNotContain(secret);
    assertThat(settings.subject().shownCommand())
        .doesNotContain(secret)
        .contains("${" + name + "}");
    assertThat(settings.subject().secrets().hide("got " + secret + ".")).isEqualTo("got <secret>.");
    assertThat(paste(settings.reporting().replay(), Map.of(name, secret)))
        .isEqualTo("-Dcomms.program=" + command + "|");
    assertThat(paste(settings.reporting().replay(), Map.of()))
        .contains(name)
        .doesNotContain("-Dcomms");
  }

  @ParameterizedTest
  @ValueSource(strings = {"--password abc", "--password ab'c d'", "--token a\\ bc", "--pin 9731"})
  void soIsOneThatIsShortOrOddlyQuoted(String arguments) {
    Settings settings = typed(Map.of(), "comms.program=./rank " + arguments);

    assertThat(settings.reporting().replay()).matches(".*/rank --\\w+ '\"\\$\\{[A-Z]+:\\?}\"");
    assertThat(settings.subject().shownCommand()).matches("./rank --\\w+ '\\$\\{\\w+}'");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "./rank --defect barrier-returns-at-once",
        "/usr/bin/python3 tests/all_reduce.py --dtype float16 --size=128M",
        "build/Release_x64/my_rank -p 18515 -d mlx5_0 --gtest_filter=AllGather.*",
        "ibv_rc_pingpong -g 1 {SERVER}",
        "./tests --gtest_filter=NCCLTest.AllReduce --bypass cache-misses",
        "./rank tcp://{MASTER_ADDR}:{MASTER_PORT} --max-steps 1000000 --no-auth --verbose",
        "mpirun -x NCCL_DEBUG=INFO -x UCX_TLS=rc_verbs,self --map-by ppr:1:node ./allreduce",
        "sh -c 'echo \"@comms $n ok\" >&2; TOKEN=$TOKEN exec ./rank $COMMS_RANK'"
      })
  void anOrdinaryCommandIsPrintedAsItIs(String command) {
    Settings settings = typed(Map.of(), "comms.command=" + command);

    assertThat(settings.reporting().replay())
        .endsWith(ShellWords.quote("-Dcomms.command=" + command));
    assertThat(settings.subject().shownCommand())
        .isEqualTo(ShellWords.join(settings.subject().command()));
    assertThat(settings.subject().secrets().isEmpty()).isTrue();
  }

  @Test
  void aVariablesValueIsReplayedFromThatVariable() throws IOException {
    Map<String, String> caller = Map.of("HF_TOKEN", "opensesame", "ODD", "Zk3q9Xw7Lm");
    String[] typed = {"comms.program=./rank x-opensesame", "comms.environment.A=Zk3q9Xw7Lm"};

    Settings settings = typed(caller, typed);

    assertThat(settings.reporting().replay()).doesNotContain("opensesame", "Zk3q9Xw7Lm");
    assertThat(paste(settings.reporting().replay(), caller))
        .isEqualTo("-D" + String.join("|-D", typed) + "|");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "DB_PASS",
        "GITHUB_PAT",
        "AUTHORIZATION",
        "UNHEARD_OF",
        "NCCL_X_TOKEN",
        "NCCL_LICENSEKEY",
        "SSHPASS"
      })
  void aVariableOfTheRanksIsASecretUnlessItIsKnownToBeNone(String name) throws IOException {
    String assignment = "comms.environment." + name + "=Bearer Zk3q9Xw7Lm";

    Settings settings = typed(Map.of(), assignment);

    assertThat(settings.reporting().replay()).doesNotContain("Zk3q9Xw7Lm");
    assertThat(settings.subject().secrets().hide("sent Zk3q9Xw7Lm")).isEqualTo("sent <secret>");
    assertThat(paste(settings.reporting().replay(), Map.of(name, "Bearer Zk3q9Xw7Lm")))
        .isEqualTo("-D" + assignment + "|");
  }

  @Test
  void aPlainWordThatIsHiddenAsAVariableIsHiddenAsAnArgumentToo() {
    Settings settings =
        typed(Map.of(), "comms.program=./rank swordfish", "comms.environment.DOOR=swordfish");

    assertThat(settings.reporting().replay() + settings.subject().shownCommand())
        .doesNotContain("swordfish");
  }

  @Test
  void anotherPluginsPropertyIsLeftOutUnlessItsVariableIsSet() throws IOException {
    String line =
        typed(Map.of(), "sonar.login=open sesame", "junit.version=6.1.3").reporting().replay();

    assertThat(line).doesNotContain("sesame");
    assertThat(paste(line, Map.of())).isEqualTo("-Djunit.version=6.1.3|");
    assertThat(paste(line, Map.of("SONAR_LOGIN", "open sesame")))
        .isEqualTo("-Dsonar.login=open sesame|-Djunit.version=6.1.3|");
  }

  @Test
  void theStacksSettingsAreReplayedOnOneLine() throws IOException {
    String awkward = "two\nlines, a \\ and a ' and a\ttab";
    Map<String, String> caller =
        Map.of(
            "NCCL_NOTE", awkward,
            "NCCL_SOCKET_MAGIC", "0x564ab9f2fc4b9d6c",
            "NCCL_IB_PKEY", "0x7fff",
            "LD_LIBRARY_PATH", "/opt/a b",
            "TORCH_HUB", "https://me:opensesame@host");

    String line = SettingsReader.read(Map.of("comms.replay.0", "env"), caller).reporting().replay();

    assertThat(line).hasLineCount(1).doesNotContain("opensesame");
    assertThat(paste(line, Map.of("TORCH_HUB", "https://me:opensesame@host")))
        .contains(caller.entrySet().stream().map(Object::toString).toList());
  }

  @Test
  void anErrorInTheCommandDoesNotQuoteIt() {
    for (String end : List.of("'", " | tee")) {
      assertThatThrownBy(() -> typed(Map.of(), "comms.program=./rank --password opensesame" + end))
          .hasMessageStartingWith("comms.program")
          .hasMessageNotContaining("opensesame");
    }
  }
}
