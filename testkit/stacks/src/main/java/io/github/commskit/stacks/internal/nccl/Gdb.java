package io.github.commskit.stacks.internal.nccl;

import io.github.commskit.stacks.internal.nccl.Internals.Layout;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Asks gdb for struct layouts. It reads the file and runs none of its code. */
final class Gdb {
  private static final Duration LIMIT = Duration.ofMinutes(2);
  private static final Pattern RESULT = Pattern.compile("layout ([A-Z_]+)=(\\d+)");
  private static final Pattern NO_TYPE = Pattern.compile("No (struct type|symbol)");

  private Gdb() {}

  /** Leaves out what the debug information does not describe. */
  static Map<String, Long> readLayout(Path library) throws IOException {
    List<String> command = new ArrayList<>(List.of("gdb", "-nx", "-batch"));
    command.addAll(List.of("-iex", "set auto-load off"));
    for (Layout layout : Layout.values()) {
      command.add("-ex");
      command.add(
          "printf \"layout " + layout + "=%lu\\n\", (unsigned long) " + layout.expression());
    }
    command.add(library.toString());
    Map<String, Long> values = new HashMap<>();
    String output = run(command);
    for (Matcher result = RESULT.matcher(output); result.find(); ) {
      values.put(result.group(1), Long.parseLong(result.group(2)));
    }
    if (values.isEmpty()) {
      throw new IOException(
          (NO_TYPE.matcher(output).find()
                  ? "gdb found no debug information in the library ("
                  : "gdb failed (")
              + output.lines().findFirst().orElse("it printed nothing")
              + ")");
    }
    return values;
  }

  private static String run(List<String> command) throws IOException {
    ProcessBuilder builder = new ProcessBuilder(command).redirectErrorStream(true);
    builder.environment().remove("LD_PRELOAD");
    // With this set, gdb downloads debug information.
    builder.environment().remove("DEBUGINFOD_URLS");
    Process gdb;
    try {
      gdb = builder.start();
    } catch (IOException e) {
      throw new IOException(
          "gdb, which reads the library's struct layouts, is not installed (sudo apt-get install"
              + " gdb)",
          e);
    }
    try {
      // The few lines of output fit the pipe, so gdb can end before they are read.
      if (!gdb.waitFor(LIMIT.toSeconds(), TimeUnit.SECONDS)) {
        throw new IOException("gdb did not read the library within " + LIMIT.toSeconds() + " s");
      }
      return new String(gdb.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new InterruptedIOException("the wait for gdb was interrupted");
    } finally {
      gdb.destroyForcibly();
    }
  }
}
