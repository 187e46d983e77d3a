package io.github.commskit.it;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.Test;

/** What the native rank program answers by itself, over a library whose destroy never returns. */
class NativeRankIT {
  private static final String JOIN = "join rank=0 size=1 id=" + "00".repeat(128);

  private static NativeRank start() throws IOException {
    Tier.require(Tier.COMPILER);
    Path directory = NativeRank.unpacked();
    List<String> source =
        new ArrayList<>(
            List.of(
                """
                #include <stdio.h>
                #include <unistd.h>
                int ncclGetVersion(int* code) { *code = 24000; return 0; }
                const char* ncclGetErrorString(int result) { return "failed"; }
                typedef struct { char bytes[128]; } id;
                int ncclCommInitRank(void** comm, int size, id it, int rank) { *comm = comm; return 0; }
                int ncclCommSplit(void) { return 3; }
                int ncclCommDestroy(void) { fputs("destroying", stderr); for (;;) pause(); }
                """));
    Stream.of(
            "GetUniqueId CommAbort CommGetAsyncError CommCount CommUserRank GroupStart GroupEnd AllReduce Send Recv"
                .split(" "))
        .forEach(name -> source.add("int nccl" + name + "(void) { return 0; }"));
    Files.write(directory.resolve("rccl.c"), source);
    Shell.run(
        "env",
        "-C",
        directory.toString(),
        "sh",
        "-c",
        "cc -shared -Wl,-soname,libamdhip64.so.9 -o hip.so -x c /dev/null"
            + " && cc -shared -fPIC -Wl,--no-as-needed -o librccl.so rccl.c hip.so");
    return new NativeRank(directory, List.of(), directory.resolve("librccl.so"), "host");
  }

  @Test
  void aRefusedSplitFreesItsNumberAndAnAbortDuringADestroySaysThatItDidNothing()
      throws IOException {
    try (NativeRank rank = start()) {
      assertThat(rank.ask("split comm=0 as=1 key=0 color=0")).contains("no communicator 0");
      assertThat(rank.ask(JOIN + " comm=1")).isEqualTo("ok");
      assertThat(rank.ask("split comm=1 as=2 key=0 color=0")).contains("ncclCommSplit gave 3");
      assertThat(rank.ask(JOIN + " comm=2")).isEqualTo("ok");

      rank.send("leave comm=2");
      Awaitility.await("the destroy").until(() -> rank.log().contains("destroying"));
      assertThat(rank.ask("abort comm=2")).startsWith("error").contains("still in ncclCommDestroy");
    }
  }
}
