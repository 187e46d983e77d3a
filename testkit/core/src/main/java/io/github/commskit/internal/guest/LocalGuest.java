package io.github.commskit.internal.guest;

import com.google.gson.Gson;
import io.github.commskit.internal.Directories;
import io.github.commskit.internal.LogFiles;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A guest outside any container and on no network, for taking and for proving a snapshot. */
public final class LocalGuest implements Closeable {
  static final Duration BOOT_LIMIT = Duration.ofMinutes(3);
  private static final Duration STEP_LIMIT = Duration.ofMinutes(1);
  private static final Pattern REPLY = Pattern.compile("\\{\"(return|error)\".*\r?\n");

  /** A guest that is still booting would not see its control port close if this JVM were killed. */
  private static final String ENDS_WITH_ITS_INPUT =
      "exec 3<&0; ( (read _ <&3; kill -KILL $$) & ); exec \"$@\" </dev/null 3<&-";

  private final PreparedGuest guest;
  private final Path directory;
  private final LinePort control;
  private final LinePort monitor;
  private @Nullable Process qemu;

  public LocalGuest(PreparedGuest guest) throws IOException {
    this.guest = guest;
    directory = Files.createTempDirectory("comms-guest");
    control = new LinePort(directory.resolve("control"));
    monitor = new LinePort(directory.resolve("monitor"));
  }

  /** Boots the kernel, and returns when the guest's shell answers. */
  public void boot() throws IOException {
    start(new QemuCommand(guest, control.path()));
    new GuestShell(control, BOOT_LIMIT).awaitBoot();
  }

  /** Begins a boot, whose end {@link #hasBooted} tells. */
  void powerOn() throws IOException {
    start(new QemuCommand(guest, control.path()));
    control.send("echo booted");
  }

  boolean hasBooted() throws IOException {
    if (!qemuRuns()) {
      throw new IOException("QEMU ended during the boot");
    }
    return !control.received().isEmpty();
  }

  /** Loads the snapshot, and returns when the guest's shell answers. */
  public void restore() throws IOException {
    start(new QemuCommand(guest, control.path()).fromSnapshot());
    new GuestShell(control, STEP_LIMIT).awaitBoot();
  }

  /** Gives the guest an identity made from the number, 1 to 99, and an active rxe device. */
  public void bringUp(int number) throws IOException {
    new GuestShell(control, STEP_LIMIT)
        .bringUp(
            new GuestShell.Identity(
                "guest" + number, "52:54:00:00:00:" + number, "192.0.2." + number + "/24", 1500),
            guest.tools().rdma());
  }

  /** Runs a busybox script as root and returns its output. */
  public String run(String script) throws IOException {
    return new GuestShell(control, STEP_LIMIT).run("a script in the guest", script);
  }

  /** The guest is saved while it runs, so that it runs by itself when it is restored. */
  void saveSnapshot() throws IOException {
    monitor.accept(STEP_LIMIT, this::qemuRuns);
    ask("qmp_capabilities", Map.of());
    ask("migrate-set-parameters", Map.of("max-bandwidth", 1L << 33));
    ask("migrate", Map.of("uri", "exec:cat > " + GuestShell.quoted(guest.snapshot())));
    Waits.until(
        "QEMU to write the snapshot",
        STEP_LIMIT,
        () -> {
          String state = ask("query-migrate", Map.of());
          if (state.contains("\"failed\"")) {
            throw new IOException("QEMU could not write the snapshot: " + state);
          }
          return state.contains("\"completed\"");
        });
    Process process = Objects.requireNonNull(qemu);
    Waits.until(
        "the snapshot's last bytes", STEP_LIMIT, () -> process.children().findAny().isEmpty());
  }

  /** The end of what QEMU and the guest's console printed. */
  String log() {
    return LogFiles.tail(logFile());
  }

  private void start(QemuCommand command) throws IOException {
    List<String> bounded = new ArrayList<>(List.of("/bin/sh", "-c", ENDS_WITH_ITS_INPUT, "sh"));
    bounded.addAll(command.withMonitorAt(monitor.path()).build());
    qemu =
        new ProcessBuilder(bounded)
            .redirectErrorStream(true)
            .redirectOutput(logFile().toFile())
            .start();
    control.accept(STEP_LIMIT, this::qemuRuns);
  }

  private String ask(String command, Map<String, Object> arguments) throws IOException {
    String request = new Gson().toJson(Map.of("execute", command, "arguments", arguments));
    MatchResult reply = monitor.exchange("QEMU's answer to " + command, request, REPLY, STEP_LIMIT);
    if (reply.group(1).equals("error")) {
      throw new IOException("QEMU refused " + command + ": " + reply.group().strip());
    }
    return reply.group();
  }

  private boolean qemuRuns() {
    return qemu != null && qemu.isAlive();
  }

  private Path logFile() {
    return directory.resolve("log");
  }

  @Override
  public void close() throws IOException {
    try (Closeable files = () -> Directories.delete(directory);
        control;
        monitor) {
      if (qemu != null) {
        qemu.getOutputStream().close();
        Waits.until("QEMU to end", STEP_LIMIT, () -> !qemuRuns());
      }
    }
  }
}
