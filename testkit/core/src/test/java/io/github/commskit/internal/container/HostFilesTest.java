package io.github.commskit.internal.container;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.commskit.internal.Directories;
import io.github.commskit.internal.settings.SettingsReader;
import io.github.commskit.internal.settings.Subject;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class HostFilesTest {
  @TempDir private Path home;

  private Subject subject() {
    return SettingsReader.read(Map.of(), Map.of("HOME", home.toString())).subject();
  }

  @Test
  void ranksSeeWhatTheUserHasInstalledAndNoMoreOfTheHome() {
    Stream.of(
            ".local/bin/torchrun",
            ".local/lib/openmpi/mca.so",
            ".local/share/openmpi/help.txt",
            ".local/share/keyrings/login",
            "src/plain/a.py",
            "src/mapped/b/__init__.py")
        .forEach(name -> Directories.write(home.resolve(name), ""));
    Path site = home.resolve(".local/lib/python3.11/site-packages");
    Directories.write(site.resolve("a.pth"), "import x\r\n" + home + "/src/plain\r\n" + home);
    Directories.write(
        site.resolve("__editable___b_finder.py"), "MAPPING = {'b': '" + home + "/src/mapped/b'}");

    assertThat(HostFiles.userPackages(subject()))
        .map(path -> home.relativize(path).toString())
        .containsExactlyInAnyOrder(
            ".local/bin", ".local/lib", ".local/share/openmpi", "src/plain", "src/mapped/b");
  }

  @Test
  void aDirectoryOfCredentialsIsNeverMountedForOneFilesSake() {
    assertThat(Stream.of(home.getParent(), home, home.resolve(".local"), home.resolve(".cargo")))
        .allMatch(path -> HostFiles.isTooWide(path, subject()));
    assertThat(HostFiles.isTooWide(home.resolve(".pyenv"), subject())).isFalse();
  }
}
