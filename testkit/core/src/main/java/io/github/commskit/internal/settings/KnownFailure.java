package io.github.commskit.internal.settings;

import io.github.commskit.FailureKind;
import io.github.commskit.internal.KitException;
import io.github.commskit.internal.Text;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Ids that are expected to fail.
 *
 * @param excludes whether it takes these ids out of the other entries
 * @param only a kind or a finding's id, if they may fail in that way alone; else empty
 * @param reason may be empty
 */
public record KnownFailure(boolean excludes, IdPattern pattern, String only, String reason) {
  /** An id such as {@code Class#method} has no space before its mark. */
  private static final Pattern COMMENT = Pattern.compile("(?<![^\\h\\v,])#.*");

  /**
   * Reads a list of {@code GLOB}, {@code GLOB=KIND} and {@code GLOB=FINDING}, as people type it.
   *
   * @param reasons by the text of their entries
   */
  public static List<KnownFailure> parse(String list, Map<String, String> reasons) {
    Map<String, String> byEntry = new HashMap<>();
    reasons.forEach((text, reason) -> entriesOf(text).forEach(entry -> byEntry.put(entry, reason)));
    return entriesOf(list)
        .map(entry -> parseEntry(entry, byEntry.getOrDefault(entry, "")))
        .toList();
  }

  private static Stream<String> entriesOf(String list) {
    String bare = COMMENT.matcher(list.replace("\ufeff", "")).replaceAll("");
    return Stream.of(
            bare.replaceAll("\\h*=\\h*", "=").replaceAll("!\\h+", "!").split("[\\h\\v,]+", -1))
        .filter(entry -> !entry.isEmpty());
  }

  private static KnownFailure parseEntry(String entry, String reason) {
    boolean excludes = entry.startsWith("!");
    String[] parts = entry.substring(excludes ? 1 : 0).split("=", 2);
    if (parts[0].isEmpty()) {
      throw new KitException(
          "comms.knownFailures: `"
              + entry
              + "` names no scenario; is a variable in it not set? Write * for all");
    }
    String only = parts.length == 1 ? "" : parts[1].toLowerCase(Locale.ROOT);
    List<String> kinds = Stream.of(FailureKind.values()).map(Text::word).toList();
    if (parts.length == 2 && !kinds.contains(only.replaceFirst("-\\p{XDigit}{8}$", ""))) {
      throw new KitException(
          "comms.knownFailures: `"
              + parts[1]
              + "` in `"
              + entry
              + "` is neither a finding's id nor one of the kinds "
              + String.join(", ", kinds));
    }
    return new KnownFailure(excludes, new IdPattern(parts[0]), only, reason);
  }

  /** As it is typed. */
  public String text() {
    return (excludes ? "!" : "") + pattern.glob() + (only.isEmpty() ? "" : "=" + only);
  }

  public boolean namesAFinding() {
    return only.matches(".*-\\p{XDigit}{8}");
  }
}
