package io.github.commskit.internal.guest;

import io.github.commskit.internal.settings.ShellWords;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** The root shell on a guest's control port. The guest powers off when that port closes. */
record GuestShell(LinePort port, Duration limit) {
  static final Path AGENT_PORT = Path.of("/dev/agent");

  private static final Pattern END = Pattern.compile("(?s)\\A(.*)@status (\\d+)\n");

  /**
   * What tells one restored guest from another.
   *
   * @param address with its prefix length
   */
  record Identity(String hostName, String mac, String address, int mtu) {}

  static String quoted(Object word) {
    return ShellWords.quote(word.toString());
  }

  /** Runs the script until its first failure, and returns its output. */
  String run(String what, String script) throws IOException {
    String request = "(set -e\n" + script + "\n) </dev/null; echo \"@status $?\"";
    MatchResult end = port.exchange(what, request, END, limit);
    if (!end.group(2).equals("0")) {
      throw new IOException("the wait for " + what + " ended with: " + end.group(1).strip());
    }
    return end.group(1).strip();
  }

  void awaitBoot() throws IOException {
    run("the guest to boot", "true");
  }

  void resizeSharedMemory(long bytes) throws IOException {
    run("the guest's /dev/shm", "mount -o remount,size=" + bytes + " /dev/shm");
  }

  /** Mounts QEMU's own root at /host, and returns when the rxe port is active. */
  void bringUp(Identity identity, Path rdmaTool) throws IOException {
    String script =
        """
        hostname %s
        date -s @%d >/dev/null
        ip link set eth0 address %s mtu %d up
        ip address add %s dev eth0
        %s
        chroot /host %s link add rxe0 type rxe netdev eth0
        until grep -q ACTIVE /sys/class/infiniband/rxe0/ports/1/state; do sleep 0.05; done
        """
            .formatted(
                quoted(identity.hostName()),
                Instant.now().getEpochSecond(),
                identity.mac(),
                identity.mtu(),
                identity.address(),
                mountRoot("host"),
                quoted(rdmaTool));
    run("the guest's rxe device", script);
  }

  /**
   * Gives a root a writable /etc/hosts and /tmp, in which the named paths of the host stay visible.
   */
  void mountTmp(String root, List<Path> visible) throws IOException {
    String script =
        """
        root=/%s
        mkdir $root-tmp
        mount -o bind $root/tmp $root-tmp
        mount -t tmpfs tmp $root/tmp
        cp $root/etc/hosts $root-hosts
        chmod 644 $root-hosts
        mount -o bind $root-hosts $root/etc/hosts
        for path in %s; do
          inner=$root-tmp${path#/tmp}
          mkdir -p "$root${path%%/*}"
          if [ -d "$inner" ]; then mkdir -p "$root$path"; else touch "$root$path"; fi
          mount -o bind "$inner" "$root$path"
        done
        """
            .formatted(
                root, words(visible.stream().filter(path -> path.startsWith("/tmp")).toList()));
    run("the guest's /tmp", script);
  }

  /** Starts a process whose mount namespace has the image as its root, and gives its pid. */
  int anchorImage(List<Path> visible) throws IOException {
    run("the image's files", mountRoot("image"));
    mountTmp("image", visible);
    // The image may have no programs, so the shell itself stays, waiting for a writer.
    String script =
        """
        mkfifo /anchor /never
        unshare -m sh -c 'cd /image && mount -o move . / && echo $$ && exec >&- && read _ </never' >/anchor &
        grep . </anchor
        """;
    return Integer.parseInt(run("the image's mount namespace", script));
  }

  /** The guest lives as long as the agent. Ranks inherit the limits. */
  void startAgent(List<String> command) throws IOException {
    String script =
        """
        ulimit -l unlimited
        ulimit -n 65536
        ln -s /dev/vport*p2 %s
        (LANG=C.UTF-8 chroot /host %s || true; poweroff -f) >/dev/console 2>&1 &
        """
            .formatted(AGENT_PORT, words(command));
    run("the agent's launch", script);
  }

  /** The guest keeps what it has read: a JVM starts far slower if it must ask the host again. */
  private static String mountRoot(String share) {
    return """
    mkdir /NAME
    mount -t 9p -o ro,trans=virtio,version=9p2000.L,msize=512000,cache=loose,access=any NAME /NAME
    for part in proc sys dev; do mount -o rbind /$part /NAME/$part; done
    """
        .replace("NAME", share);
  }

  private static String words(List<?> words) {
    return words.stream().map(GuestShell::quoted).collect(Collectors.joining(" "));
  }
}
