package io.github.commskit.internal.diagnosis;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.commskit.internal.evidence.Place;
import io.github.commskit.internal.process.SanitizerReport;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class NativeStackTest {
  private static Frame frame(String function, String module, String file) {
    return new Frame(
        function,
        module,
        0x10,
        Optional.of(new Place.SourceLine(file, 7)).filter(line -> !file.isEmpty()));
  }

  private static NativeStack reported(String headline, String lines) {
    return SanitizerFrames.firstStack(new SanitizerReport("any", headline, lines.lines().toList()));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "gloo::Pair::read(char*, unsigned long) const | gloo::Pair::read",
        "void ring<std::vector<int> >(int) [clone .cold] | ring",
        "(anonymous namespace)::serve(void*) | serve",
        "accept_peer.part.0 | accept_peer",
        "accept@@GLIBC_2.2.5 | accept"
      })
  void aFunctionHasOneNameInEveryBuild(String symbol, String name) {
    assertThat(Frame.plainName(symbol)).isEqualTo(name);
  }

  @Test
  void theStacksOwnFramesLieBetweenTheCLibraryAndTheSdk() {
    NativeStack stack =
        new NativeStack(
            List.of(
                frame("recv", "/lib/libc.so.6", ""),
                frame("read_hello", "/repo/rank", "/repo/src/net/hello.c"),
                frame("on_join", "/repo/rank", "/repo/src/main.c"),
                frame("comms_serve", "/repo/rank", "/kit/comms_rank.h"),
                frame("main", "/repo/rank", "/repo/src/main.c")));
    assertThat(stack.brief()).isEqualTo("read_hello (net/hello.c:7) < on_join (main.c:7)");
    assertThat(stack.key(1)).isEqualTo("read_hello");
  }

  @Test
  void aRankThatWaitsForARequestIsInNoCodeOfItsOwn() {
    NativeStack stack =
        new NativeStack(
            List.of(
                frame("poll", "/lib/libc.so.6", ""),
                frame("comms_serve", "/repo/rank", "/kit/comms_rank.h"),
                frame("main", "/repo/rank", "main.c")));
    assertThat(stack.own()).isEmpty();
  }

  @Test
  void aSanitizersFirstTraceCountsWithoutItsInterceptor() {
    NativeStack stack =
        reported(
            "heap-use-after-free",
            """
            READ of size 4 at 0x602000000010 thread T0
                #0 0x7f01 in __interceptor_memcpy ../libsanitizer/common.inc:827
                #1 0x5501 in copy_slice /repo/ring.c:12

            freed by thread T0 here:
                #0 0x5502 in drop_slice /repo/ring.c:30
            """);
    assertThat(stack.brief()).isEqualTo("copy_slice (repo/ring.c:12)");
  }
}
