package io.github.commskit.stacks.internal.library;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

/** Damages copies of a library that every JDK has. */
@EnabledOnOs(OS.LINUX)
class LibraryFileTest {
  private static final Path SOUND = Preloads.signalChaining();

  @TempDir Path directory;

  @Test
  void readsDependenciesAndTellsExportsFromImports() throws IOException {
    LibraryFile file = LibraryFile.inspect(SOUND);

    assertThat(file.dependencies()).contains("libc.so.6");
    assertThat(file.exported(Set.of("sigaction", "dlsym", "absent"))).containsOnlyKeys("sigaction");
  }

  @Test
  void namesAMissingFile() {
    assertRefused(directory.resolve("libnone.so"), "does not exist");
  }

  @Test
  void namesADirectory() {
    assertRefused(directory, "is not a file; name the shared library itself");
  }

  @Test
  void namesAFileThatIsNotElf() throws IOException {
    assertRefused(write("INPUT(libnccl.so.2)".getBytes(ISO_8859_1)), "is not an ELF file");
    assertRefused(write(new byte[0]), "is not an ELF file");
  }

  @Test
  void namesAnotherProcessor() throws IOException {
    byte[] bytes = Files.readAllBytes(SOUND);
    bytes[18] = 22;

    assertRefused(write(bytes), "is for another processor: s390x, and this is ");
  }

  @Test
  void namesAnObjectFile() throws IOException {
    byte[] bytes = Files.readAllBytes(SOUND);
    bytes[16] = 1;

    assertRefused(write(bytes), "is an ELF file but not a shared library");
  }

  @Test
  void namesAFileThatIsCutShort() throws IOException {
    byte[] bytes = Files.readAllBytes(SOUND);
    for (int length : new int[] {10, 64, bytes.length / 2}) {
      assertRefused(write(Arrays.copyOf(bytes, length)), "is a damaged or truncated ELF file");
    }
  }

  @Test
  void namesTheDependencyThatIsMissing() throws IOException {
    String contents = Files.readString(SOUND, ISO_8859_1).replace("libc.so.6", "libq.so.6");
    LibraryFile file = LibraryFile.inspect(write(contents.getBytes(ISO_8859_1)));

    assertThatIOException()
        .isThrownBy(file::load)
        .withMessageContaining(file.path() + " lacks a dependency: libq.so.6 was not found");
  }

  @Test
  void findsSystemLibrariesWithoutLoadingThem() {
    assertThat(SystemLibraries.isInstalled("libc.so.6")).isTrue();
    assertThat(SystemLibraries.isInstalled("libq.so.6")).isFalse();
  }

  private Path write(byte[] bytes) throws IOException {
    return Files.write(Files.createTempFile(directory, "lib", ".so"), bytes);
  }

  private static void assertRefused(Path path, String predicate) {
    assertThatIOException()
        .isThrownBy(() -> LibraryFile.inspect(path))
        .withMessageStartingWith("the library " + path + " " + predicate);
  }
}
