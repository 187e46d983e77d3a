package io.github.commskit.internal.settings;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.commskit.internal.KitException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SettingsReaderTest {
  private static Settings read(String... namesAndValues) {
    Map<String, String> properties = new HashMap<>();
    for (int index = 0; index < namesAndValues.length; index += 2) {
      properties.put("comms." + namesAndValues[index], namesAndValues[index + 1]);
    }
    return SettingsReader.read(
        properties,
        Map.of(
            "NCCL_DEBUG",
            "INFO",
            "NCCL_COMM_ID",
            "host:1",
            "FI_TCP_IFACE",
            "ib0",
            "TOKEN",
            "secret"));
  }

  @Test
  void takesValuesAsPeopleTypeThem(@TempDir Path base) throws IOException {
    Files.createFile(base.resolve("lib nccl.so"));

    Settings settings =
        read(
            "baseDirectory",
            base.toString(),
            "runtime",
            "Container",
            "ranks",
            " 4 ",
            "timeout",
            "1.5 s",
            "stack",
            "NET_PLUGIN",
            "library",
            "./lib nccl.so",
            "scenarios",
            "a.*, ! a.b ,");

    assertThat(settings.runtime()).isEqualTo(Settings.RuntimeChoice.CONTAINER);
    assertThat(settings.ranks()).isEqualTo(4);
    assertThat(settings.timeout()).isEqualTo(Duration.ofMillis(1500));
    assertThat(settings.library()).contains(base.resolve("lib nccl.so"));
    assertThat(settings.selection().includes()).containsExactly(new IdPattern("a.*"));
    assertThat(settings.selection().excludes()).containsExactly(new IdPattern("a.b"));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "ranks|four|whole number from 1 to 256",
        "ranks|257|from 1 to 256",
        "timeout|0|above 0",
        "timeout|soon|such as 10 or 30s",
        "seed|x|whole number",
        "runtime|containr|did you mean container?",
        "stack|nccl|needs comms.library",
        "library|/dev/null|the reference stack loads none",
        "strict|maybe|true or false",
        "shard|3/2|i from 1 to n",
        "mounts|/no/such|/no/such does not exist",
        "command|a \"b|does not close it"
      })
  void namesWhatIsWrong(String name, String value, String words) {
    assertThatThrownBy(() -> read(name, value))
        .isInstanceOf(KitException.class)
        .hasMessageContaining("comms." + name)
        .hasMessageContaining(words);
  }

  @Test
  void passesOnStackVariablesThatNameNoPlace() {
    assertThat(read("environment.EXTRA", " kept ").environment())
        .isEqualTo(Map.of("NCCL_DEBUG", "INFO", "EXTRA", " kept "));
  }

  @Test
  void splitsTheCommandLikeAShell() {
    assertThat(read("command", "./a\\ b  'c \"d' \"e\\\"\\n$f\" '' g'h'\n i").command())
        .containsExactly("./a b", "c \"d", "e\"\\n$f", "", "gh", "i");
  }

  @Test
  void quotedWordsSplitBackIntoThemselves() {
    Random random = new Random(1);
    for (int round = 0; round < 500; round++) {
      List<String> words =
          Stream.generate(
                  () ->
                      random
                          .ints(random.nextInt(6), 0, 8)
                          .mapToObj(index -> "a '\"\\\n$#".substring(index, index + 1))
                          .collect(Collectors.joining()))
              .limit(3)
              .toList();
      assertThat(
              ShellWords.split(
                  words.stream().map(ShellWords::quote).collect(Collectors.joining(" "))))
          .isEqualTo(words);
    }
  }

  @Test
  void slowScenariosRunOnlyWhenAskedFor() {
    assertThat(read("scenarios", "!other").selection().takes(List.of("sweep"), true)).isFalse();
    assertThat(read("scenarios", "!other").selection().takes(List.of("quick"), false)).isTrue();
    assertThat(read("scenarios", "sw*").selection().takes(List.of("sweep"), true)).isTrue();
  }

  @Test
  void shardsCoverEverythingOnce() {
    List<Integer> all = List.of(1, 2, 3, 4, 5);

    assertThat(
            Stream.of("1/2", "2/2")
                .flatMap(shard -> read("shard", shard).selection().share(all).stream()))
        .containsExactlyInAnyOrderElementsOf(all);
  }

  @ParameterizedTest
  @CsvSource({
    "stray.*,stray.root.close,true",
    "transport.transfer,transport.transfer@verbs,true",
    "*@verbs,a@ofi-verbs,false",
    "cleanup.root,cleanup.root.close,false",
    "a.c,abc,false",
    "Mine,Mine#test,true",
    "Mine#test,Mine#test[2],true"
  })
  void globsMatchIds(String glob, String id, boolean matches) {
    assertThat(new IdPattern(glob).matches(id)).isEqualTo(matches);
  }
}
