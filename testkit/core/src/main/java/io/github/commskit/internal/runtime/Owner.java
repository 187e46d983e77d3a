package io.github.commskit.internal.runtime;

import com.sun.security.auth.module.UnixSystem;
import io.github.commskit.internal.KitException;
import io.github.commskit.wire.agent.Command;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Names the JVM that made something, so that a later run can remove what a killed one left. */
public final class Owner {
  private static final Pattern NAME = Pattern.compile("(\\d+)-(\\d{1,9})");

  private Owner() {}

  public static String current() {
    return pidNamespace() + "-" + ProcessHandle.current().pid();
  }

  /** False where it cannot be known, such as for a build in another PID namespace. */
  public static boolean isDead(String owner) {
    Matcher parts = NAME.matcher(owner);
    return parts.matches()
        && parts.group(1).equals(pidNamespace())
        && !Files.exists(Path.of("/proc", parts.group(2)));
  }

  /** The caller's user and groups. */
  public static Command.User user() {
    UnixSystem system = new UnixSystem();
    try {
      // Without an entry in the password file UnixSystem gives 0 for both.
      Map<String, Object> ids = Files.readAttributes(Path.of("/proc/self"), "unix:uid,gid");
      long[] groups = Objects.requireNonNullElse(system.getGroups(), new long[0]);
      return new Command.User(
          (Integer) Objects.requireNonNull(ids.get("uid")),
          (Integer) Objects.requireNonNull(ids.get("gid")),
          Arrays.stream(groups).mapToObj(group -> (int) group).toList());
    } catch (IOException e) {
      throw new KitException("cannot read /proc/self: " + e, e);
    }
  }

  private static String pidNamespace() {
    try {
      return Files.readSymbolicLink(Path.of("/proc/self/ns/pid")).toString().replaceAll("\\D", "");
    } catch (IOException e) {
      throw new KitException(
          "comms needs Linux: it watches ranks through /proc, which this system does not have", e);
    }
  }
}
