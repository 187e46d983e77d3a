package io.github.commskit.internal.settings;

import io.github.commskit.internal.KitException;
import io.github.commskit.internal.Text;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The names in braces that the command of a program or a launcher may have. */
public final class Placeholders {
  /** Rank 0's address on the other ranks, which start once it listens; nothing on rank 0. */
  public static final String SERVER = "SERVER";

  private static final List<String> OF_A_PROGRAM =
      List.of("RANK", "WORLD_SIZE", "LOCAL_RANK", "MASTER_ADDR", "MASTER_PORT", SERVER);
  private static final List<String> OF_A_LAUNCHER =
      List.of("WORLD_SIZE", "MASTER_ADDR", "MASTER_PORT", "HOSTFILE", "HOSTS", "SSH");

  /** After a dollar sign it is a shell's. */
  private static final Pattern NAME = Pattern.compile("(?<!\\$)\\{([A-Z][A-Z_]{2,})}");

  private Placeholders() {}

  static void requireKnown(String parameter, Subject.CommandKind kind, List<String> command) {
    List<String> known = kind == Subject.CommandKind.LAUNCHER ? OF_A_LAUNCHER : OF_A_PROGRAM;
    for (String name : namesIn(command)) {
      if (!known.contains(name)) {
        throw new KitException(
            "comms."
                + parameter
                + " has no placeholder {"
                + name
                + "}; it has "
                + Text.list(known.stream().map(each -> "{" + each + "}").toList()));
      }
    }
  }

  public static List<String> namesIn(List<String> command) {
    return command.stream()
        .flatMap(word -> NAME.matcher(word).results())
        .map(found -> found.group(1))
        .toList();
  }

  /** An IPv6 address needs brackets before a port. */
  private static String inPlace(String value, String following) {
    return value.contains(":") && following.startsWith(":") ? "[" + value + "]" : value;
  }

  /** A word that is one placeholder with no value is left out. */
  public static List<String> fill(List<String> command, Map<String, String> values) {
    return command.stream()
        .flatMap(
            word -> {
              String filled =
                  NAME.matcher(word)
                      .replaceAll(
                          found ->
                              Matcher.quoteReplacement(
                                  inPlace(
                                      values.getOrDefault(found.group(1), ""),
                                      word.substring(found.end()))));
              return filled.isEmpty() && !word.isEmpty() ? Stream.empty() : Stream.of(filled);
            })
        .toList();
  }
}
