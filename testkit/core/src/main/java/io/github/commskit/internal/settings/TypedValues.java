package io.github.commskit.internal.settings;

import io.github.commskit.internal.KitException;
import io.github.commskit.internal.Text;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads {@code comms.*} properties as people type them, and names the one that is wrong. */
final class TypedValues {
  static final String PREFIX = "comms.";

  private static final Pattern DURATION =
      Pattern.compile("(\\d{1,6}(?:\\.\\d+)?) *(ms|s|sec|m|min|h)?");
  private static final Pattern SIZE = Pattern.compile("(\\d{1,6}(?:\\.\\d+)?) *([mgt])(?:i?b|i)?");

  private final Map<String, String> properties;
  private final Path base;

  TypedValues(Map<String, String> properties) {
    this.properties = properties;
    this.base =
        Path.of(properties.getOrDefault(PREFIX + "baseDirectory", "")).toAbsolutePath().normalize();
  }

  /** All properties, also those that are not the kit's. */
  Map<String, String> all() {
    return properties;
  }

  /** Where relative paths start. */
  Path base() {
    return base;
  }

  /** Whether it is there with no value, as when a variable in it is not set. */
  boolean isBlank(String name) {
    return properties.containsKey(PREFIX + name) && text(name).isEmpty();
  }

  Optional<Duration> duration(String name) {
    return duration(name, Duration.ofHours(1));
  }

  Optional<Duration> duration(String name, Duration longest) {
    return text(name)
        .map(
            typed -> {
              Matcher parts = DURATION.matcher(typed.toLowerCase(Locale.ROOT));
              if (parts.matches()) {
                int unitMillis =
                    switch (Objects.requireNonNullElse(parts.group(2), "s")) {
                      case "ms" -> 1;
                      case "m", "min" -> 60_000;
                      case "h" -> 3_600_000;
                      default -> 1000;
                    };
                long millis = Math.round(Double.parseDouble(parts.group(1)) * unitMillis);
                if (millis > 0 && millis <= longest.toMillis()) {
                  return Duration.ofMillis(millis);
                }
              }
              throw wrong(
                  name,
                  "a number of seconds above 0 and up to "
                      + longest.toSeconds()
                      + ", such as 10 or 30s",
                  typed);
            });
  }

  /** In bytes. A size needs its unit, since tools disagree on what a bare number means. */
  Optional<Long> size(String name) {
    return text(name)
        .map(
            typed -> {
              Matcher parts = SIZE.matcher(typed.toLowerCase(Locale.ROOT));
              long bytes =
                  parts.matches()
                      ? Math.round(
                          Double.parseDouble(parts.group(1))
                              * (1L << (20 + 10 * "mgt".indexOf(parts.group(2)))))
                      : 0;
              if (bytes < 1 << 20) {
                throw wrong(
                    name, "a size of at least 1m, with its unit, such as 512m or 8g", typed);
              }
              return bytes;
            });
  }

  OptionalLong number(String name, long least, long most) {
    Optional<String> typed = text(name);
    if (typed.isEmpty()) {
      return OptionalLong.empty();
    }
    String expected =
        "a whole number" + (least == Long.MIN_VALUE ? "" : " from " + least + " to " + most);
    try {
      long number = Long.parseLong(typed.get());
      if (number < least || number > most) {
        throw wrong(name, expected, typed.get());
      }
      return OptionalLong.of(number);
    } catch (NumberFormatException e) {
      throw wrong(name, expected, typed.get());
    }
  }

  boolean flag(String name) {
    String typed = text(name).orElse("false");
    return switch (typed.toLowerCase(Locale.ROOT)) {
      case "true", "yes", "on", "1" -> true;
      case "false", "no", "off", "0" -> false;
      default -> throw wrong(name, "true or false", typed);
    };
  }

  <E extends Enum<E>> E choice(String name, E usual) {
    Map<String, E> choices = new LinkedHashMap<>();
    for (E choice : usual.getDeclaringClass().getEnumConstants()) {
      choices.put(Text.word(choice), choice);
    }
    String typed = text(name).orElse(Text.word(usual));
    String word = typed.toLowerCase(Locale.ROOT).replace('_', '-');
    E choice = choices.get(word);
    if (choice == null) {
      throw new KitException(
          PREFIX
              + name
              + " must be one of "
              + String.join(", ", choices.keySet())
              + ", not `"
              + typed
              + "`; did you mean "
              + Text.nearest(word, choices.keySet())
              + "?");
    }
    return choice;
  }

  List<String> words(String name) {
    return text(name).map(line -> ShellWords.split(PREFIX + name, line)).orElse(List.of());
  }

  Optional<Path> path(String name) {
    return text(name).map(this::resolve);
  }

  Optional<Path> existingPath(String name) {
    return path(name).map(path -> existing(name, path));
  }

  List<Path> paths(String name) {
    return pathsIn(text(name).orElse(""));
  }

  List<Path> pathsIn(String text) {
    return items(text).stream().map(this::resolve).toList();
  }

  List<Path> existingPaths(String name) {
    return paths(name).stream().map(path -> existing(name, path)).toList();
  }

  private static Path existing(String name, Path path) {
    if (!Files.exists(path)) {
      throw new KitException(PREFIX + name + ": " + path + " does not exist");
    }
    return path;
  }

  /** A shell leaves the tilde in {@code -Dname=~/file} as it is. */
  private Path resolve(String typed) {
    return base.resolve(
            typed.startsWith("~/") ? System.getProperty("user.home") + typed.substring(1) : typed)
        .normalize();
  }

  List<String> list(String name) {
    return items(text(name).orElse(""));
  }

  private static List<String> items(String text) {
    return Arrays.stream(text.split("[,\n]"))
        .map(String::strip)
        .filter(item -> !item.isEmpty())
        .toList();
  }

  /** The properties whose names start with the group's, by the rest of their names. */
  Map<String, String> under(String group) {
    Map<String, String> entries = new TreeMap<>();
    properties.forEach(
        (key, value) -> {
          if (key.startsWith(PREFIX + group)) {
            entries.put(key.substring((PREFIX + group).length()), value);
          }
        });
    return entries;
  }

  Optional<String> text(String name) {
    return Optional.ofNullable(properties.get(PREFIX + name))
        .map(String::strip)
        .filter(value -> !value.isEmpty());
  }

  static KitException wrong(String name, String expected, String typed) {
    return new KitException(PREFIX + name + " must be " + expected + ", not `" + typed + "`");
  }
}
