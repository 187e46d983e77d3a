package io.github.commskit.it;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.StandardOpenOption;
import java.util.Locale;

/** Keeps a line for each build in target/builds.tsv, which shows where the tests' time goes. */
final class BuildTimes {
  private BuildTimes() {}

  static synchronized Outcome note(String where, Outcome outcome) {
    String test =
        StackWalker.getInstance()
            .walk(
                frames ->
                    frames
                        .filter(frame -> frame.getClassName().endsWith("IT"))
                        .map(
                            frame ->
                                frame.getClassName().replaceAll(".*\\.", "")
                                    + "#"
                                    + frame.getMethodName())
                        .reduce((inner, outer) -> outer))
            .orElse("");
    try {
      Files.writeString(
          Places.TARGET.resolve("builds.tsv"),
          String.format(
              Locale.ROOT,
              "%.1f\t%s\t%s\t%s%n",
              outcome.took().toMillis() / 1000.0,
              where,
              test,
              outcome.directory().getFileName()),
          StandardOpenOption.CREATE,
          StandardOpenOption.APPEND);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return outcome;
  }
}
