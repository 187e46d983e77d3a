package io.github.commskit.internal.guest;

import io.github.commskit.internal.Directories;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.Consumer;

/** Fills a directory with a guest, and proves that its snapshot gives a working rxe device. */
record GuestMaker(Tools tools, KernelSource source, boolean tryKvm, Consumer<String> progress)
    implements Cache.Maker {
  @Override
  public void fill(Path directory) throws IOException {
    Path scratch = Files.createDirectory(directory.resolve("unpacked"));
    progress.accept("reading the guest's kernel");
    KernelTree kernel = source.open(scratch);
    PreparedGuest emulated =
        new PreparedGuest(directory, tools, kernel.release(), Accelerator.EMULATION);
    Initramfs.write(emulated.initramfs(), tools.busybox(), KernelModules.of(kernel).inLoadOrder());
    Files.copy(kernel.image(), emulated.kernel());
    Directories.delete(scratch);

    if (tryKvm) {
      PreparedGuest accelerated =
          new PreparedGuest(directory, tools, kernel.release(), Accelerator.KVM);
      try {
        requireFaster(accelerated, emulated);
        snapshot(accelerated);
        return;
      } catch (IOException e) {
        progress.accept("KVM can be opened but runs no guest here: " + e.getMessage());
      }
    }
    try {
      snapshot(emulated);
    } catch (IOException e) {
      throw new IOException("cannot make a guest of " + emulated + ": " + e.getMessage(), e);
    }
  }

  /**
   * Some nested hosts let KVM be opened and then never run the guest. A race tells that within
   * seconds, however busy the machine is, where a time limit would have to be long.
   */
  private static void requireFaster(PreparedGuest accelerated, PreparedGuest emulated)
      throws IOException {
    withLog(
        accelerated,
        candidate -> {
          try (LocalGuest rival = new LocalGuest(emulated)) {
            candidate.powerOn();
            rival.powerOn();
            Waits.until(
                "either of two guests to boot",
                LocalGuest.BOOT_LIMIT,
                () -> candidate.hasBooted() || rival.hasBooted());
            if (!candidate.hasBooted()) {
              throw new IOException("an emulated guest booted first");
            }
          }
        });
  }

  private void snapshot(PreparedGuest guest) throws IOException {
    progress.accept("booting " + guest);
    withLog(
        guest,
        booted -> {
          booted.boot();
          booted.saveSnapshot();
        });
    withLog(
        guest,
        restored -> {
          restored.restore();
          restored.bringUp(1);
        });
    guest.save();
  }

  private interface Steps {
    void takeOn(LocalGuest guest) throws IOException;
  }

  private static void withLog(PreparedGuest prepared, Steps steps) throws IOException {
    try (LocalGuest guest = new LocalGuest(prepared)) {
      try {
        steps.takeOn(guest);
      } catch (IOException e) {
        throw new IOException(e.getMessage() + guest.log(), e);
      }
    }
  }
}
