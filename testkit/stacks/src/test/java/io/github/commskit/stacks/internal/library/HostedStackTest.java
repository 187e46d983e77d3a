package io.github.commskit.stacks.internal.library;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.jna.Pointer;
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
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Runs real processes, with the C library in the part of a stack that misbehaves. */
@EnabledOnOs(OS.LINUX)
@EnabledIfSystemProperty(named = "os.arch", matches = "amd64")
@Timeout(60)
class HostedStackTest {
  private static final String LIBRARY = Preloads.signalChaining().toString();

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
  @CsvSource({"fault, 11", "raise, 11", "abort, 6", "double-free, 6", "broken-pipe, 13"})
  void namesTheOpenCallAndDiesByTheSignal(String how, int signal) throws Exception {
    Outcome outcome = hello(Unruly.class, how);

    assertThat(outcome.status()).isEqualTo(128 + signal);
    assertThat(outcome.err()).endsWith("@comms-call the call\n");
    assertThat(directory).isEmptyDirectory();
  }

  @Test
  void namesACallThatBlocksAndNotesItsTime() throws Exception {
    Outcome outcome = hello(Unruly.class, "block");

    assertThat(outcome.status()).isZero();
    assertThat(outcome.err())
        .containsPattern(
            "@comms-call the call\n"
                + "@comms-call \n"
                + "@comms-note the call blocked for (7\\d\\d|[89]\\d\\d|\\d{4}) ms");
  }

  @Test
  void sigusr1InterruptsTheLibraryAndIsSurvived() throws Exception {
    Outcome outcome = hello(Unruly.class, "signal");

    assertThat(outcome.out()).startsWith("@comms 1 ok");
    assertThat(outcome.err()).containsPattern("sleep had 2\\d s left");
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
    protected RankStack open(LibraryFile file, NativeHost host, Map<String, String> environment)
        throws IOException {
      Libc libc = host.libc();
      CallMonitor calls = host.calls();
      host.dieOfSigpipe();
      calls.call("a quick call", libc.function("getpid"));
      switch (how) {
        case "fault" -> calls.call("the call", libc.function("strlen"), 1L);
        case "raise" -> calls.call("the call", libc.function("raise"), 11);
        case "abort" -> calls.call("the call", libc.function("abort"));
        case "double-free" -> {
          // Too large for the thread's cache, so that malloc aborts with its lock held.
          long block = libc.function("malloc").callLong(20_000L);
          libc.function("malloc").callLong(20_000L);
          NativeFunction free = libc.function("free");
          new Pointer(block).setLong(20_008, 20_016);
          calls.call("the call", free, block);
        }
        case "broken-pipe" -> {
          NativeBuffer ends = new NativeBuffer(2 * Integer.BYTES);
          libc.check("pipe", ends);
          libc.check("close", ends.getInt(0));
          calls.call("the call", libc.function("write"), ends.getInt(4), ends, 1L);
        }
        case "block" -> calls.poll("the call", libc.function("usleep"), 700_000);
        case "signal" -> {
          String pid = String.valueOf(ProcessHandle.current().pid());
          new ProcessBuilder("sh", "-c", "sleep 0.5; kill -USR1 " + pid).start();
          System.err.println(
              "sleep had " + calls.call("the call", libc.function("sleep"), 30) + " s left");
        }
        default -> libc.check("puts", "a native line");
      }
      return RankStack.named("unruly");
    }
  }
}
