package io.github.commskit.plugin.internal;

import java.io.BufferedReader;
import java.io.File;
import java.io.IOException;
import java.io.Writer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.maven.plugin.MojoExecutionException;
import org.apache.maven.plugin.logging.Log;

/**
 * The JVM that does a goal's work. It keeps the user's class path apart from Maven's. It exits when
 * its input closes.
 *
 * @param scratch where its properties are put
 * @param pluginName what the user must type before a goal; the fork's advice says {@code comms}
 */
public record Fork(
    String java,
    List<String> classPath,
    Path workingDirectory,
    Path scratch,
    ClassArchive archive,
    String pluginName,
    Log log) {
  private static final String MAIN_CLASS = "io.github.commskit.internal.launch.ForkMain";
  private static final Pattern LINE =
      Pattern.compile("(.*?)@comms-fork (\\S+) (.*)", Pattern.DOTALL);
  private static final List<String> OPTIONS =
      List.of(
          "-Xmx2g",
          // A large allGather's answers would be copied at each collection, and grow the heap in
          // steps.
          "-Xms384m",
          "-Xmn48m",
          "-XX:PretenureSizeThreshold=1m",
          "-XX:+UseSerialGC",
          "-XX:TieredStopAtLevel=1",
          "-ea",
          "-Dfile.encoding=UTF-8");
  private static final long EXIT_SECONDS = 30;

  /** What the fork's work means for the build. */
  public enum Outcome {
    PASSED,
    FAILED,
    INCOMPLETE,
    ERROR
  }

  /** The fork's last word. */
  public record End(Outcome outcome, String message) {}

  public End run(String goal, Map<String, String> properties) throws MojoExecutionException {
    try {
      // Readable for its owner alone, and deleted by the fork, since it may hold secrets.
      Path file = Files.createTempFile(Files.createDirectories(scratch), goal, ".properties");
      Properties stored = new Properties();
      stored.putAll(properties);
      try (Writer writer = Files.newBufferedWriter(file)) {
        stored.store(writer, null);
      }
      List<String> command = new ArrayList<>(List.of(java));
      command.addAll(OPTIONS);
      command.addAll(
          archive.optionsFor(java, classPath, goal, properties.getOrDefault("comms.runtime", "")));
      command.addAll(List.of(MAIN_CLASS, goal, file.toString()));
      ProcessBuilder builder =
          new ProcessBuilder(command)
              .directory(workingDirectory.toFile())
              .redirectErrorStream(true);

      builder.environment().put("CLASSPATH", String.join(File.pathSeparator, classPath));
      try {
        End end = attend(builder.start());
        archive.afterRun(end.outcome() != Outcome.ERROR);
        return end;
      } finally {
        Files.deleteIfExists(file);
      }
    } catch (IOException e) {
      throw new MojoExecutionException("cannot run the fork: " + e.getMessage(), e);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new MojoExecutionException("interrupted while waiting for the fork", e);
    }
  }

  private End attend(Process process) throws IOException, InterruptedException {
    Optional<Outcome> outcome = Optional.empty();
    List<String> message = new ArrayList<>();
    try (BufferedReader lines = process.inputReader(StandardCharsets.UTF_8)) {
      for (String line = lines.readLine(); line != null; line = lines.readLine()) {
        Matcher parts = LINE.matcher(line);
        if (!parts.matches()) {
          log.info(line);
          continue;
        }
        if (!parts.group(1).isEmpty()) {
          log.info(parts.group(1));
        }
        String text = parts.group(3).replace("mvn comms:", "mvn " + pluginName + ":");
        if (parts.group(2).startsWith("END-")) {
          outcome = Optional.of(Outcome.valueOf(parts.group(2).substring("END-".length())));
          message.add(text);
          // A JVM that exits waits 0.3 s for a thread that is still reading.
          process.getOutputStream().close();
        } else {
          relay(parts.group(2), text);
        }
      }
    } finally {
      process.getOutputStream().close();
      if (!process.waitFor(EXIT_SECONDS, TimeUnit.SECONDS)) {
        process.destroyForcibly().waitFor(EXIT_SECONDS, TimeUnit.SECONDS);
      }
    }
    return outcome
        .map(given -> new End(given, String.join("\n", message)))
        .orElseGet(
            () ->
                new End(
                    Outcome.ERROR,
                    "the fork died with status "
                        + process.exitValue()
                        + " before it had finished"));
  }

  private void relay(String level, String text) {
    switch (level) {
      case "ERROR" -> log.error(text);
      case "WARN" -> log.warn(text);
      // As one message, so that only its first line gets Maven's prefix.
      case "BLOCK" -> log.info(text.replace('\u001f', '\n'));
      case "OUTPUT" -> print(text);
      default -> log.info(text);
    }
  }

  /** What a goal was asked for must show under {@code mvn -q} too. */
  private void print(String text) {
    if (log.isInfoEnabled()) {
      log.info(text);
    } else {
      System.out.println(text);
    }
  }
}
