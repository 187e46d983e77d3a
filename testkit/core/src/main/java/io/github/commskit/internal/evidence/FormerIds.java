package io.github.commskit.internal.evidence;

import io.github.commskit.FailureKind;
import io.github.commskit.StackFailure;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.Properties;
import java.util.stream.Stream;

/**
 * The finding ids of release 310d657, which users have in baselines and lists of known failures. It
 * took an exit for a crash, knew no {@link Place#detail}, and named a check by its method.
 */
public final class FormerIds {
  private static final Properties METHODS = load();

  private FormerIds() {}

  public static String of(FailureKind kind, String key) {
    return Failure.id(kind == FailureKind.EXIT ? FailureKind.CRASH : kind, key);
  }

  /** The method that a built-in check was in, or the one that a user's check is in. */
  public static String keyOfCheck(Throwable thrown) {
    String method =
        Stream.of(thrown.getStackTrace())
            .filter(
                frame ->
                    !frame
                        .getClassName()
                        .matches("(org\\.(junit|opentest4j|assertj|hamcrest)|java|jdk)\\..*"))
            .findFirst()
            .map(
                frame ->
                    frame.getClassName().replaceAll(".*\\.|\\$.*", "")
                        + "."
                        + frame.getMethodName().replaceAll("^lambda\\$|\\$\\d+$", ""))
            .orElse("");
    return thrown instanceof StackFailure named
        ? METHODS.getProperty(named.check(), method)
        : method;
  }

  private static Properties load() {
    try (InputStream table = FormerIds.class.getResourceAsStream("former-checks.properties")) {
      Properties methods = new Properties();
      methods.load(table);
      return methods;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
