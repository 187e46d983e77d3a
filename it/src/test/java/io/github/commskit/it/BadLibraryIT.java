package io.github.commskit.it;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** A library that cannot be used ends the build before any scenario, with one message. */
class BadLibraryIT {
  private static final int MACHINE_OFFSET = 18;
  private static final byte S390X = 22;

  private final Build build = Build.withNoPom().asProcesses().with("stack", "net-plugin");
  private final Path library = build.directory().resolve("libnccl-net.so");

  @Test
  void missing() {
    assertRefused("does not exist");
  }

  @Test
  void notElf() throws IOException {
    Files.writeString(library, "INPUT(libnccl-net.so.0)\n");

    assertRefused("is not an ELF file");
  }

  @Test
  void forAnotherProcessor() throws IOException {
    byte[] bytes = Files.readAllBytes(compile(library, "void* ncclNetPlugin_v10[20];"));
    bytes[MACHINE_OFFSET] = S390X;
    Files.write(library, bytes);

    assertRefused("is for another processor: s390x");
  }

  @Test
  void lacksADependency() throws IOException {
    Path gone = compile(library.resolveSibling("libgone.so"), "int gone;");
    compile(
        library,
        "extern int gone; void* ncclNetPlugin_v10[20] = {&gone};",
        "-L" + build.directory(),
        "-lgone");
    Files.delete(gone);

    assertRefused("lacks a dependency: libgone.so was not found");
  }

  @Test
  void exportsNoKnownTable() throws IOException {
    compile(library, "void* ncclNetPlugin_v4[17];");

    assertRefused(
        "exports no known table: none of ncclNetPlugin_v6 to ncclNetPlugin_v12, only"
            + " ncclNetPlugin_v4");
  }

  @Test
  void rcclIsNotTakenForNccl() throws IOException {
    Path hip =
        compile(
            library.resolveSibling("libamdhip64.so.6"), "int hip;", "-Wl,-soname,libamdhip64.so.6");
    compile(
        library,
        """
        extern int hip;
        int ncclGetVersion(int* version) { *version = 22703; return hip; }
        int ncclGetUniqueId(void* id) { return 1; }
        const char* ncclGetErrorString(int result) { return ""; }
        """,
        hip.toString(),
        "-Wl,-rpath,$ORIGIN");
    build.with("stack", "nccl");

    assertRefused("is RCCL, not NCCL: it links libamdhip64.so.6");
  }

  private void assertRefused(String reason) {
    Outcome outcome = build.with("library", library).verify();

    outcome.assertFailed(library.toString(), reason);
    assertThat(outcome.log()).containsOnlyOnce(reason).doesNotContain("\tat ", "Scenarios: ");
  }

  private static Path compile(Path output, String code, String... options) throws IOException {
    Tier.require(Tier.COMPILER);
    Path source = Files.writeString(output.resolveSibling("source.c"), code);
    Stream<String> cc =
        Stream.of("cc", "-shared", "-fPIC", "-o", output.toString(), source.toString());
    Shell.run(Stream.concat(cc, Stream.of(options)).toArray(String[]::new));
    return output;
  }
}
