package io.github.commskit.stacks.internal.library;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.commskit.rank.RankStack;
import io.github.commskit.stacks.internal.RankMain;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Runs real processes, with the C library in the part of a stack that misbehaves. */
@EnabledOnOs(OS.LINUX)
@Timeout(60)
class HostedStackTest {
  private static final String LIBRARY = Preloads.signalChaining().toString();
  private static final int KILLED_BY_SIGSEGV = 128 + 11;

  @TempDir Path directory;

  private record Outcome(int status, String out, String err) {}

  @ParameterizedTest
  @ValueSource(strings = {"nccl", "net-plugin"})
  void answersHelloWithWhatTheLibraryLacks(String stack) throws Exception {
    assertThat(hello(RankMain.class, stack, LIBRARY).out())
        .startsWith("@comms 1 error the library " + LIBRARY + " exports no known table")
        .hasLineCount(1);
  }

  @Test
  void keepsNativeOutputOutOfTheAnswers() throws Exception {
    Outcome outcome = hello(Unruly.class, "print");

    assertThat(outcome.out()).startsWith("@comms 1 ok").hasLineCount(1);
    assertThat(outcome.err()).contains("a native line");
  }

  @ParameterizedTest
  @ValueSource(strings = {"fault", "raise"})
  void diesByTheSignalAndLeavesNoFile(String how) throws Exception {
    assertThat(hello(Unruly.class, how).status()).isEqualTo(KILLED_BY_SIGSEGV);
    assertThat(directory).isEmptyDirectory();
  }

  private Outcome hello(Class<?> main, String... arguments) throws Exception {
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.addAll(List.of("-XX:TieredStopAtLevel=1", "-XX:-UsePerfData"));
    command.addAll(List.of("-cp", System.getProperty("java.class.path"), main.getName()));
    command.addAll(List.of(arguments));
    Process rank = new ProcessBuilder(command).directory(directory.toFile()).start();
    try {
      try (OutputStream requests = rank.getOutputStream()) {
        requests.write("1 hello protocol=1\n".getBytes(UTF_8));
      }
      return new Outcome(
          rank.waitFor(),
          new String(rank.getInputStream().readAllBytes(), UTF_8),
          new String(rank.getErrorStream().readAllBytes(), UTF_8));
    } finally {
      rank.destroyForcibly();
    }
  }

  static final class Unruly extends HostedStack {
    private final String how;

    private Unruly(String how) {
      this.how = how;
    }

    public static void main(String[] arguments) throws IOException {
      new Unruly(arguments[0]).run(LIBRARY);
    }

    @Override
    protected void requireExports(LibraryFile file) {}

    @Override
    protected RankStack open(LibraryFile file, Libc libc, Map<String, String> environment)
        throws IOException {
      switch (how) {
        case "fault" -> libc.function("strlen").call(1L);
        case "raise" -> libc.function("raise").call(11);
        default -> libc.check("puts", "a native line");
      }
      return RankStack.named("unruly");
    }
  }
}
