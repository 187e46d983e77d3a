package io.github.commskit.internal.kubernetes;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.commskit.internal.Directories;
import io.github.commskit.internal.node.Launch;
import io.github.commskit.internal.settings.Settings;
import io.github.commskit.internal.settings.SettingsReader;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import java.util.zip.GZIPInputStream;
import org.apache.commons.compress.archivers.tar.TarArchiveEntry;
import org.apache.commons.compress.archivers.tar.TarArchiveInputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What goes into a pod, and how a program finds it there. */
class BundleTest {
  @TempDir private Path base;

  private Path file(String name) {
    Directories.write(base.resolve(name), name);
    return base.resolve(name);
  }

  private ProjectFiles files(Map<String, String> properties) {
    Map<String, String> all = new HashMap<>(properties);
    all.put("comms.baseDirectory", base.resolve("project").toString());
    all.put("comms.runtime", "kubernetes");
    Settings settings = SettingsReader.read(all, Map.of());
    return ProjectFiles.of(settings.subject(), settings.placement().mounts());
  }

  @Test
  void whatTheCommandAndTheMountsNameIsCopiedAndNothingElse() {
    List<Path> wanted =
        Stream.of("project/build/rank", "project/a.conf", "data/x/y").map(this::file).toList();
    file("project/.env");

    ProjectFiles files =
        files(
            Map.of(
                "comms.command",
                "/bin/sh build/rank --config=./a.conf",
                "comms.mounts",
                "../data"));

    assertThat(files.brought()).containsExactlyInAnyOrderElementsOf(wanted);
    assertThat(files.directories())
        .containsExactly(base.resolve("data/x"), base.resolve("project"));
  }

  @Test
  void aPythonScriptComesWithWhatItCanImport() {
    List<Path> wanted =
        Stream.of("project/rank.py", "project/star.py", "project/p/__init__.py", "project/p/q/r.py")
            .map(this::file)
            .toList();
    Stream.of("project/.env", "project/docs/conf.py").forEach(this::file);

    assertThat(files(Map.of("comms.program", "python3 rank.py")).brought())
        .containsExactlyInAnyOrderElementsOf(wanted);
  }

  @Test
  void aLibraryThatIsLargeOrAbsentMustBeInTheImage() throws IOException {
    Path large = file("large.so");
    try (RandomAccessFile sparse = new RandomAccessFile(large.toFile(), "rw")) {
      sparse.setLength(ProjectFiles.LARGEST + 1);
    }

    for (Path library : List.of(large, base.resolve("absent.so"))) {
      ProjectFiles files =
          files(Map.of("comms.stack", "nccl", "comms.library", library.toString()));

      assertThat(files.brought()).isEmpty();
      assertThat(files.expected()).containsExactly(library);
    }
  }

  @Test
  void theArchiveHasEachFileAtItsPathWithItsMode() throws IOException {
    Path program = file("program");
    assertThat(program.toFile().setExecutable(true)).isTrue();
    String deep = "/work/" + "long/".repeat(30) + "data";
    Path archive = base.resolve("bundle.tar.gz");

    Bundle.write(
        new TreeMap<>(
            Map.of(
                Path.of("/work/rank"),
                program,
                Path.of(deep),
                file("data"),
                Bundle.HOME.resolve("lib/a"),
                file("a"))),
        archive);

    List<String> entries = new ArrayList<>();
    try (TarArchiveInputStream tar =
        new TarArchiveInputStream(new GZIPInputStream(Files.newInputStream(archive)))) {
      for (TarArchiveEntry entry = tar.getNextEntry(); entry != null; entry = tar.getNextEntry()) {
        entries.add(
            "/%s %o %s"
                .formatted(
                    entry.getName(), entry.getMode() & 0777, new String(tar.readAllBytes())));
      }
    }
    assertThat(entries)
        .containsExactly("/.comms/lib/a 755 a", deep + " 644 data", "/work/rank 755 program");
  }

  @Test
  void onlyAProgramWhoseLoaderTheImageLacksRunsOnTheKits() {
    PodContents contents = new PodContents(Map.of(), false, Set.of(Path.of("/work/rank")));
    Map<String, String> own = Map.of("LD_LIBRARY_PATH", "/own");

    Launch brought = contents.adapt(new Launch(List.of("./rank", "-v"), own, Path.of("/work")));
    Launch usual = contents.adapt(new Launch(List.of("sh"), Map.of(), Path.of("/work")));

    assertThat(brought.command()).startsWith("/.comms/system/ld-linux.so").endsWith("./rank", "-v");
    assertThat(brought.environment()).containsEntry("LD_LIBRARY_PATH", "/own:/.comms/lib");
    assertThat(usual.command()).containsExactly("sh");
  }
}
