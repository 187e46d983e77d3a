package io.github.commskit.agent.internal.proc;

import io.github.commskit.wire.agent.Observation.Mapping;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;

/** Parses {@code /proc/PID/maps}. */
public final class Mappings {
  private Mappings() {}

  /** The ranges whose permissions, such as {@code rw-s}, are wanted. */
  public static List<Mapping> of(int pid, Predicate<String> permissions) {
    return parse(ProcFiles.readIfThere("/proc/" + pid + "/maps"), permissions);
  }

  public static List<Mapping> parse(String text, Predicate<String> permissions) {
    List<Mapping> mappings = new ArrayList<>();
    for (String line : text.split("\n", -1)) {
      int space = line.indexOf(' ');
      if (space > 0
          && line.length() > space + 5
          && permissions.test(line.substring(space + 1, space + 5))) {
        String[] fields = line.split(" ", 6);
        int dash = line.indexOf('-');
        mappings.add(
            new Mapping(
                Long.parseUnsignedLong(line, 0, dash, 16),
                Long.parseUnsignedLong(line, dash + 1, space, 16),
                Long.parseUnsignedLong(fields[2], 16),
                Long.parseUnsignedLong(fields[4]),
                fields.length > 5 ? fields[5].strip() : ""));
      }
    }
    return mappings;
  }
}
