package io.github.commskit.internal.settings;

import io.github.commskit.internal.KitException;
import io.github.commskit.internal.Text;
import io.github.commskit.internal.settings.Settings.KnownFailure;
import io.github.commskit.internal.settings.Settings.RdmaChoice;
import io.github.commskit.internal.settings.Settings.RuntimeChoice;
import io.github.commskit.internal.settings.Settings.StackKind;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.SecureRandom;
import java.time.Duration;
import java.util.Arrays;
import java.util.Collections;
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
public final class SettingsReader {
  static final int MOST_RANKS = 256;

  private static final String PREFIX = "comms.";
  private static final Pattern DURATION =
      Pattern.compile("(\\d{1,6}(?:\\.\\d+)?) *(ms|s|sec|m|min)?");

  private final Map<String, String> properties;
  private final Path base;

  private SettingsReader(Map<String, String> properties) {
    this.properties = properties;
    this.base =
        Path.of(properties.getOrDefault(PREFIX + "baseDirectory", "")).toAbsolutePath().normalize();
  }

  public static Settings read(
      Map<String, String> properties, Map<String, String> callerEnvironment) {
    return new SettingsReader(properties).read(callerEnvironment);
  }

  /** Known even when other settings are wrong, so that no old report outlives a failed run. */
  public static Path reportsDirectory(Map<String, String> properties) {
    SettingsReader reader = new SettingsReader(properties);
    Path reports = reader.build().resolve("comms-reports");
    // A run empties its directory, so each of a module's several executions needs its own.
    return reader
        .text("execution")
        .map(id -> reports.resolve(id.replaceAll("[^\\w-]", "_")))
        .orElse(reports);
  }

  /** After either mistake the run would test the reference stack, and pass. */
  private void refuseSlips() {
    List<String> unknown = list("unknownProperties");
    if (!unknown.isEmpty()) {
      String name = unknown.get(0);
      throw new KitException(
          name
              + " is no parameter; did you mean "
              + Text.nearest(name, list("knownProperties"))
              + "?");
    }
    if (properties.containsKey("comms.command")
        && text("command").isEmpty()
        && text("stack").isEmpty()) {
      throw new KitException("comms.command is empty; is a variable in it not set?");
    }
  }

  private Path build() {
    return path("buildDirectory").orElse(base.resolve("target"));
  }

  private Settings read(Map<String, String> callerEnvironment) {
    refuseSlips();
    List<String> command = text("command").map(ShellWords::split).orElse(List.of());
    StackKind stack = choice("stack", StackKind.REFERENCE);
    Optional<Path> library = path("library");
    if (command.isEmpty()) {
      checkLibrary(stack, library);
    }

    Map<String, String> environment = new TreeMap<>(CallerEnvironment.passedOn(callerEnvironment));
    environment.putAll(under("environment."));
    return new Settings(
        stack,
        library,
        command,
        text("image"),
        list("mounts").stream().map(mount -> existing("mounts", resolve(mount))).toList(),
        (int) number("ranks", 1, MOST_RANKS).orElse(4),
        choice("runtime", RuntimeChoice.AUTO),
        choice("rdma", RdmaChoice.AUTO),
        path("kernel").map(kernel -> existing("kernel", kernel)),
        path("cacheDirectory")
            .orElseGet(
                () ->
                    CallerEnvironment.cacheDirectory(callerEnvironment)
                        .orElse(build().resolve("comms-cache"))),
        Selection.of(list("scenarios"), text("shard")),
        knownFailures(),
        flag("knownFailuresInPom"),
        flag("strict"),
        number("seed", Long.MIN_VALUE, Long.MAX_VALUE)
            .orElseGet(() -> new SecureRandom().nextInt(1_000_000)),
        timeout(),
        Collections.unmodifiableMap(environment),
        base,
        path("projectRoot").orElse(base),
        reportsDirectory(properties),
        CallerEnvironment.assignments(callerEnvironment)
            + text("replay").orElse("mvn comms:verify"));
  }

  private static void checkLibrary(StackKind stack, Optional<Path> library) {
    if (stack == StackKind.REFERENCE && library.isPresent()) {
      throw new KitException(
          "comms.library is set, but the reference stack loads none; set comms.stack to nccl or"
              + " net-plugin");
    } else if (stack != StackKind.REFERENCE && library.isEmpty()) {
      throw new KitException(
          "comms.stack="
              + Text.word(stack)
              + " needs comms.library, the path of the shared library");
    }
    library.ifPresent(file -> existing("library", file));
  }

  private static Path existing(String name, Path path) {
    if (!Files.exists(path)) {
      throw new KitException(PREFIX + name + ": " + path + " does not exist");
    }
    return path;
  }

  private List<KnownFailure> knownFailures() {
    Map<String, String> reasons = under("knownFailureReason.");
    return list("knownFailures").stream()
        .map(glob -> new KnownFailure(new IdPattern(glob), reasons.getOrDefault(glob, "")))
        .toList();
  }

  private Duration timeout() {
    String typed = text("timeout").orElse("10");
    Matcher parts = DURATION.matcher(typed.toLowerCase(Locale.ROOT));
    if (parts.matches()) {
      int unitMillis =
          switch (Objects.requireNonNullElse(parts.group(2), "s")) {
            case "ms" -> 1;
            case "m", "min" -> 60_000;
            default -> 1000;
          };
      long millis = Math.round(Double.parseDouble(parts.group(1)) * unitMillis);
      if (millis > 0 && millis <= Duration.ofHours(1).toMillis()) {
        return Duration.ofMillis(millis);
      }
    }
    throw wrong("timeout", "a number of seconds above 0 and up to 3600, such as 10 or 30s", typed);
  }

  private OptionalLong number(String name, long least, long most) {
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

  private boolean flag(String name) {
    String typed = text(name).orElse("false");
    return switch (typed.toLowerCase(Locale.ROOT)) {
      case "true", "yes", "on", "1" -> true;
      case "false", "no", "off", "0" -> false;
      default -> throw wrong(name, "true or false", typed);
    };
  }

  private <E extends Enum<E>> E choice(String name, E usual) {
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

  private Optional<Path> path(String name) {
    return text(name).map(this::resolve);
  }

  /** A shell leaves the tilde in {@code -Dname=~/file} as it is. */
  private Path resolve(String typed) {
    return base.resolve(
            typed.startsWith("~/") ? System.getProperty("user.home") + typed.substring(1) : typed)
        .normalize();
  }

  private List<String> list(String name) {
    return Arrays.stream(text(name).orElse("").split("[,\n]"))
        .map(String::strip)
        .filter(item -> !item.isEmpty())
        .toList();
  }

  private Map<String, String> under(String group) {
    Map<String, String> entries = new TreeMap<>();
    properties.forEach(
        (key, value) -> {
          if (key.startsWith(PREFIX + group)) {
            entries.put(key.substring((PREFIX + group).length()), value);
          }
        });
    return entries;
  }

  private Optional<String> text(String name) {
    return Optional.ofNullable(properties.get(PREFIX + name))
        .map(String::strip)
        .filter(value -> !value.isEmpty());
  }

  private static KitException wrong(String name, String expected, String typed) {
    return new KitException(PREFIX + name + " must be " + expected + ", not `" + typed + "`");
  }
}
