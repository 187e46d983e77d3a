package io.github.commskit.internal;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** Quotes what an agent, QEMU or a guest's console printed. */
public final class LogFiles {
  /** Enough for a kernel's panic. */
  private static final int LINES = 40;

  private LogFiles() {}

  /** The last lines, each after a line break, to go below a message. */
  public static String tail(Path log) {
    try {
      List<String> lines =
          new String(Files.readAllBytes(log), StandardCharsets.UTF_8)
              .lines()
              .filter(line -> !line.isBlank() && !line.contains("hub 0 is not connected"))
              .map(Text::printable)
              .toList();
      return Text.below(lines.subList(Math.max(0, lines.size() - LINES), lines.size()));
    } catch (IOException neverStarted) {
      return "";
    }
  }
}
