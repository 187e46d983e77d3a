package io.github.commskit.internal.guest;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** QEMU's command line. Only what the devices are wired to may differ from the snapshot's. */
final class QemuCommand {
  private static final String KERNEL_OPTIONS =
      "console=ttyS0 panic=-1 quiet mitigations=off nokaslr norandmaps cryptomgr.notests"
          + " tsc=reliable no_timer_check init_on_alloc=0 audit=0 lsm=capability"
          + " rcupdate.rcu_expedited=1";

  /** The virtual hardware, which a snapshot depends on. */
  static final List<String> MACHINE =
      List.of(
          "-machine",
          "q35,sata=off,smbus=off",
          "-m",
          "1024",
          "-nodefaults",
          "-no-user-config",
          "-no-reboot",
          "-display",
          "none",
          "-append",
          KERNEL_OPTIONS,
          // A new id on each restore makes the kernel reseed its random generator.
          "-device",
          "vmgenid,guid=auto",
          "-device",
          "virtio-rng-pci",
          "-device",
          "virtio-net-pci,netdev=link,romfile=",
          "-device",
          "virtio-9p-pci,fsdev=host,mount_tag=host",
          "-device",
          "virtio-9p-pci,fsdev=image,mount_tag=image",
          "-device",
          "virtio-serial-pci,max_ports=3",
          "-device",
          "virtserialport,nr=1,chardev=control",
          "-device",
          "virtserialport,nr=2,chardev=agent");

  private final PreparedGuest guest;
  private final List<String> wiring = new ArrayList<>();
  private String link = "hubport,id=link,hubid=0";
  private Path image = Path.of("/");
  private String agent = "null,id=agent";

  /** A cold boot with no network, whose console is QEMU's output. QEMU dials the socket. */
  QemuCommand(PreparedGuest guest, Path controlSocket) {
    this.guest = guest;
    with("-chardev", "socket,id=control,path=" + escaped(controlSocket));
  }

  QemuCommand fromSnapshot() {
    return with("-incoming", "exec:cat " + GuestShell.quoted(guest.snapshot()));
  }

  QemuCommand onTap(String name) {
    link = "tap,id=link,script=no,downscript=no,vnet_hdr=off,ifname=" + name;
    return this;
  }

  QemuCommand withImageAt(Path root) {
    image = root;
    return this;
  }

  QemuCommand withAgentAt(Path socket) {
    agent = "socket,id=agent,path=" + escaped(socket);
    return this;
  }

  QemuCommand withMonitorAt(Path socket) {
    with("-chardev", "socket,id=monitor,path=" + escaped(socket));
    return with("-mon", "chardev=monitor,mode=control");
  }

  private QemuCommand with(String option, String value) {
    wiring.addAll(List.of(option, value));
    return this;
  }

  List<String> build() {
    List<String> command = new ArrayList<>(List.of(guest.tools().qemu().toString()));
    command.addAll(guest.accelerator().options());
    command.addAll(MACHINE);
    command.addAll(
        List.of(
            "-kernel",
            guest.kernel().toString(),
            "-initrd",
            guest.initramfs().toString(),
            "-serial",
            "stdio",
            "-fsdev",
            share("host", Path.of("/")),
            "-fsdev",
            share("image", image),
            "-netdev",
            link,
            "-chardev",
            agent));
    command.addAll(wiring);
    return command;
  }

  private static String share(String id, Path root) {
    return "local,security_model=none,readonly=on,multidevs=remap,id="
        + id
        + ",path="
        + escaped(root);
  }

  private static String escaped(Path path) {
    return path.toString().replace(",", ",,");
  }
}
