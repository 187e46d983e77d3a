package io.github.commskit.internal.guest;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;

/** The root shell on a guest's control port. The guest powers off when that port closes. */
record GuestShell(LinePort port) {
  private static final Pattern END = Pattern.compile("(?s)\\A(.*)@status (\\d+)\n");
  private static final Duration SETUP_LIMIT = Duration.ofMinutes(1);

  /**
   * What tells one restored guest from another.
   *
   * @param address with its prefix length
   */
  record Identity(String hostName, String mac, String address, int mtu) {}

  static String quoted(Object word) {
    return "'" + word.toString().replace("'", "'\\''") + "'";
  }

  /** Runs the script until its first failure, and returns its output. */
  String run(String what, String script, Duration limit) throws IOException {
    String request = "(set -e\n" + script + "\n) </dev/null; echo \"@status $?\"";
    MatchResult end = port.exchange(what, request, END, limit);
    if (!end.group(2).equals("0")) {
      throw new IOException("the wait for " + what + " ended with: " + end.group(1).strip());
    }
    return end.group(1).strip();
  }

  void awaitBoot(Duration limit) throws IOException {
    run("the guest to boot", "true", limit);
  }

  /** Mounts QEMU's own root at /host, and returns when the rxe port is active. */
  void bringUp(Identity identity, Path rdmaTool) throws IOException {
    String script =
        """
        hostname %s
        date -s @%d >/dev/null
        ip link set eth0 address %s mtu %d up
        ip address add %s dev eth0
        mount -t 9p -o ro,trans=virtio,version=9p2000.L,msize=512000,cache=loose,access=any root /host
        mount -o bind /proc /host/proc
        mount -o bind /sys /host/sys
        mount -o bind /dev /host/dev
        chroot /host %s link add rxe0 type rxe netdev eth0
        until grep -q ACTIVE /sys/class/infiniband/rxe0/ports/1/state; do sleep 0.05; done
        """
            .formatted(
                quoted(identity.hostName()),
                Instant.now().getEpochSecond(),
                identity.mac(),
                identity.mtu(),
                identity.address(),
                quoted(rdmaTool));
    run("the guest's rxe device", script, SETUP_LIMIT);
  }
}
