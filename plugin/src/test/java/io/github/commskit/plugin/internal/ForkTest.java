package io.github.commskit.plugin.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.maven.plugin.logging.SystemStreamLog;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A script takes the place of the JVM. */
class ForkTest {
  private final List<String> logged = new ArrayList<>();

  @TempDir private Path directory;

  private final class Log extends SystemStreamLog {
    @Override
    public void info(CharSequence text) {
      logged.add("info " + text);
    }

    @Override
    public void warn(CharSequence text) {
      logged.add("warn " + text);
    }
  }

  private Fork.End run(Path java) throws Exception {
    return new Fork(
            java.toString(),
            List.of("a.jar", "b.jar"),
            directory,
            directory.resolve("scratch"),
            new ClassArchive(directory.resolve("archives")),
            "g:a:1",
            new Log())
        .run("verify", Map.of("comms.environment.TOKEN", "hidden"));
  }

  private Fork.End run(String script) throws Exception {
    Path java = Files.writeString(directory.resolve("java"), "#!/bin/bash\n" + script);
    assertThat(java.toFile().setExecutable(true)).isTrue();
    return run(java);
  }

  @Test
  void relaysLinesAtTheirLevelsAndGivesTheLastWord() throws Exception {
    Fork.End end =
        run(
            """
            printf 'no line break@comms-fork WARN run mvn comms:prepare\\n'
            printf '@comms-fork BLOCK one\\037two\\n'
            echo '@comms-fork END-FAILED first'; echo '@comms-fork END-FAILED second'
            """);

    assertThat(logged)
        .containsExactly("info no line break", "warn run mvn g:a:1:prepare", "info one\ntwo");
    assertThat(end).isEqualTo(new Fork.End(Fork.Outcome.FAILED, "first\nsecond"));
  }

  @Test
  void theClassesOfOneRuntimeAreNotArchivedForAnother() throws Exception {
    ClassArchive archive = new ClassArchive(directory);
    archive.optionsFor("false", List.of(), "verify", "process");
    archive.afterRun(true);

    assertThat(archive.optionsFor("false", List.of(), "verify", "container"))
        .singleElement()
        .asString()
        .startsWith("-XX:DumpLoadedClassList=");
    assertThat(archive.optionsFor("false", List.of(), "verify", "process"))
        .as("it has its list, and a dump that fails is not tried again")
        .isEmpty();
  }

  @Test
  void anEndWithNoLastWordIsAnErrorWhateverItsStatus() throws Exception {
    assertThat(run("exit 0").outcome()).isEqualTo(Fork.Outcome.ERROR);
    assertThat(run("exit 3").message()).contains("status 3");
  }

  @Test
  void thePropertiesAreInAPrivateFileThatNeverStays() throws Exception {
    run(
        "stat -c %a \"${!#}\"; tail -1 \"${!#}\"; echo $CLASSPATH; [[ $* != *hidden* ]] || echo"
            + " $*");
    assertThatThrownBy(() -> run(directory.resolve("absent"))).hasMessageContaining("cannot run");

    assertThat(logged)
        .containsExactly("info 600", "info comms.environment.TOKEN=hidden", "info a.jar:b.jar");
    assertThat(directory.resolve("scratch")).isEmptyDirectory();
  }
}
