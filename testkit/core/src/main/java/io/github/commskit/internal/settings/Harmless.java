package io.github.commskit.internal.settings;

import java.io.File;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Knows the values that may be published. No list of the names of secrets is complete, so whatever
 * is not known to be harmless counts as one.
 *
 * @param base where relative paths start
 * @param searchPath the directories of {@code PATH}
 */
record Harmless(File base, List<String> searchPath) {
  private static final Pattern SECRET_NAME =
      Pattern.compile(
          ".*(pass(word|wd|phrase)|secret|token|credential|apikey|accesskey)s? .*"
              + "|.* (pass|pwd|pw|pat|pin|auth|authorization|bearer|login|creds?|licen[cs]e|sig"
              + "|signature) .*"
              + "|.*((?<!by|com)pass|pwd) .*|.*( |[a-z]{3})key ");

  /** The settings of the stacks, of the tools around them, and of Maven. */
  private static final Pattern SETTING =
      Pattern.compile(
          CallerEnvironment.STACK_VARIABLE.pattern()
              + "|(LD|LC|OMP|CUDA|HIP|HSA|MALLOC|GLIBC|GCOV|LLVM|RDMAV|MLX5|PMIX|HYDRA|COMMS)_.*"
              + "|\\w+SAN_OPTIONS|PYTHON[A-Z]+|PATH|HOME|USER|LANG|TZ|JAVA_HOME"
              + "|(maven|style)\\..*|(it\\.)?test");

  private static final Pattern SWITCH = Pattern.compile("(?i)\\d{0,2}|true|false|yes|no|on|off");
  private static final Pattern NUMBER =
      Pattern.compile("-?\\d{1,10}(\\.\\d{1,3}){0,3}(?i:[kmgt]i?b?|[mu]?s|-SNAPSHOT)?");

  /** What a setting should not have: a URL with a user or a query, or a long run as in a key. */
  private static final Pattern UNLIKE_A_SETTING =
      Pattern.compile("://\\S*[@?]|^(?!/).*(?!0x)(?<!\\p{Alnum})\\p{Alnum}{20}");

  /** A word, a name in camel case, a number with its unit, or one such as ipv6 or mlx5. */
  private static final Pattern READABLE =
      Pattern.compile(
          "[a-z]{0,14}|[A-Z]|([a-z]{0,12}|[NR]CCL|MPI|UCX)([A-Z][a-z]{2,12}){1,5}|0x\\p{XDigit}{1,16}"
              + "|\\d{1,10}\\p{Alpha}{0,3}|[a-z]{1,5}\\d{1,2}");

  private static final Pattern PLACEHOLDER =
      Pattern.compile("\\$?\\{[A-Z_]+}|\\$[A-Z_]+(?!\\p{Alnum})");
  private static final int SHORTEST_SECRET = 6;

  /** For the name of a variable, a property or an option. */
  static boolean namesASecret(String name) {
    String words = name.replaceAll("(?<=[a-z])(?=[A-Z])|[^A-Za-z]+", " ");
    return SECRET_NAME.matcher(" " + words.strip().toLowerCase(Locale.ROOT) + " ").matches();
  }

  /** For the value of a variable or a property, which may be anything. */
  boolean isValue(String name, String value) {
    if (SWITCH.matcher(value).matches()
        || (value.matches(".*[/.].*") && Stream.of(value.split(":", -1)).allMatch(this::exists))) {
      return true;
    }
    return !namesASecret(name)
        && (value.length() < SHORTEST_SECRET
            || NUMBER.matcher(value).matches()
            || (value.matches("[.~]*/.*") && isWord(value))
            || (SETTING.matcher(name).matches() && !UNLIKE_A_SETTING.matcher(value).find()));
  }

  /** For a word of a command: a file, a program, or something that reads as plain words. */
  boolean isWord(String word) {
    return word.length() < SHORTEST_SECRET
        || isFile(word)
        || searchPath.stream().anyMatch(directory -> new File(directory, word).isFile())
        || (word.matches("\\w+") && SETTING.matcher(word).matches())
        || Stream.of(PLACEHOLDER.matcher(word).replaceAll("0").split("[^\\p{L}\\p{N}]+"))
            .allMatch(piece -> READABLE.matcher(piece).matches());
  }

  /** One that is there, or may come to be: its first directory is. */
  boolean isFile(String word) {
    int slash = word.indexOf('/', 1);
    return exists(word)
        || (slash > 0 && word.matches("[^\\s@=?]*") && exists(word.substring(0, slash)));
  }

  private boolean exists(String path) {
    return !path.isEmpty()
        && (path.equals("~")
            || (path.startsWith("/") ? new File(path) : new File(base, path)).exists());
  }
}
