package io.github.commskit.internal.guest;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class KernelSourceTest {
  @TempDir Path directory;

  @ParameterizedTest
  @ValueSource(strings = {"", ".xz", ".zst"})
  void modulesComeAfterTheirDependenciesAndUnwantedOnesStayOut(String compression)
      throws IOException {
    Path deb =
        new FakeKernel("6.1.0", compression)
            .asPackage(directory.resolve("k.deb"), compression, name -> true);

    assertThat(loadOrder(deb))
        .containsExactly(
            "crc32_generic",
            "ib_core",
            "ib_uverbs",
            "udp_tunnel",
            "rdma_rxe",
            "rdma_ucm",
            "virtio_net",
            "9pnet",
            "9pnet_virtio",
            "9p",
            "virtio-rng");
  }

  @Test
  void ubuntusThreePackagesMakeOneKernel() throws IOException {
    FakeKernel kernel = new FakeKernel("6.8.0-31-generic", ".zst");
    Path debs = directory.resolve("debs");

    kernel.asPackage(debs.resolve("image.deb"), ".zst", name -> name.startsWith("boot"));
    assertThatThrownBy(() -> loadOrder(debs))
        .hasMessageContaining("no kernel image together with its modules");
    kernel.asPackage(
        debs.resolve("modules.deb"), "", name -> name.startsWith("lib") && !name.contains("rxe"));
    assertThatThrownBy(() -> loadOrder(debs))
        .hasMessageContainingAll("lacks rdma_rxe", "linux-modules-extra");
    kernel.asPackage(debs.resolve("extra.deb"), "", name -> name.contains("rxe"));
    assertThat(loadOrder(debs)).contains("rdma_rxe");
  }

  @Test
  void aptIsAskedForAllOfUbuntusPartsAndNoFirmware() throws Exception {
    FakeMachine machine = FakeMachine.in(directory);
    machine.script("apt-get", "");
    machine.script(
        "apt-cache",
        """
        case $2 in
          linux-image-generic) echo "$2
          Depends: linux-image-6.8.0-31-generic
          Depends: linux-modules-extra-6.8.0-31-generic
          Depends: linux-firmware" ;;
          linux-image-6.8.0-31-generic) echo "$2
          Depends: kmod
          Depends: linux-modules-6.8.0-31-generic
          Conflicts: linux-image-unsigned-6.8.0-31-generic" ;;
          linux-modules-extra-6.8.0-31-generic) echo "$2
         |Depends: linux-image-6.8.0-31-generic
          Depends: linux-image-unsigned-6.8.0-31-generic" ;;
        esac
        """);

    assertThat(new Apt(machine.host()).kernelPackages())
        .containsExactlyInAnyOrder(
            "linux-image-6.8.0-31-generic",
            "linux-modules-6.8.0-31-generic",
            "linux-modules-extra-6.8.0-31-generic");
  }

  @Test
  void theNewestKernelWithRxeIsTaken() throws IOException {
    new FakeKernel("6.9.0", "").asTree(directory);
    new FakeKernel("6.12.0", "").asTree(directory);
    new FakeKernel("6.14.0-azure", "").without("rdma_rxe").asTree(directory);

    assertThat(KernelSource.named(directory).open(directory).release()).isEqualTo("6.12.0");
  }

  @Test
  void aPackageCannotWriteOutsideTheScratchDirectory() throws IOException {
    Path deb =
        new FakeKernel("6.1.0", "")
            .file("lib/modules/../../../escaped", "x")
            .asPackage(directory.resolve("k.deb"), "", name -> true);

    assertThat(loadOrder(deb)).contains("rdma_rxe");
    assertThat(directory.resolve("escaped")).doesNotExist();
  }

  private List<String> loadOrder(Path named) throws IOException {
    KernelTree tree = KernelSource.named(named).open(directory.resolve("scratch"));
    return KernelModules.of(tree).inLoadOrder().stream()
        .map(file -> file.getFileName().toString().replaceFirst("\\.ko.*", ""))
        .toList();
  }
}
