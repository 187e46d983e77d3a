package io.github.commskit.it;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.TimeUnit;

/** Runs the tools with which tests set things up and look at the machine. */
final class Shell {
  private static final long LIMIT_SECONDS = 300;

  private record Ended(int status, String output) {}

  private Shell() {}

  static String run(String... command) {
    Ended ended = execute(command);
    assertThat(ended.status()).as("%s%n%s", String.join(" ", command), ended.output()).isZero();
    return ended.output();
  }

  static boolean succeeds(String... command) {
    return execute(command).status() == 0;
  }

  private static Ended execute(String... command) {
    try {
      Path log = Files.createTempFile("comms-it", ".log");
      try {
        Process process =
            new ProcessBuilder(command)
                .redirectErrorStream(true)
                .redirectOutput(log.toFile())
                .start();
        process.getOutputStream().close();
        if (!process.waitFor(LIMIT_SECONDS, TimeUnit.SECONDS)) {
          process.destroyForcibly();
          return new Ended(-1, "did not end within " + LIMIT_SECONDS + " s");
        }
        return new Ended(process.exitValue(), Files.readString(log));
      } finally {
        Files.delete(log);
      }
    } catch (IOException e) {
      return new Ended(-1, e.toString());
    } catch (InterruptedException e) {
      throw new IllegalStateException(e);
    }
  }
}
