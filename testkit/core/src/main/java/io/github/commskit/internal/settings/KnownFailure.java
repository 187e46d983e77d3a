package io.github.commskit.internal.settings;

import io.github.commskit.FailureKind;
import io.github.commskit.internal.KitException;
import io.github.commskit.internal.Text;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Ids that are expected to fail.
 *
 * @param only a kind or a finding's id, if they may fail in that way alone; else empty
 * @param reason may be empty
 */
public record KnownFailure(IdPattern pattern, String only, String reason) {
  private static final Pattern QUALIFIED = Pattern.compile("(.*?) *= *([^=]*)");

  /** Reads {@code GLOB}, {@code GLOB=KIND} or {@code GLOB=FINDING}. */
  static KnownFailure parse(String entry, String reason) {
    Matcher parts = QUALIFIED.matcher(entry);
    if (!parts.matches()) {
      return new KnownFailure(new IdPattern(entry), "", reason);
    }
    List<String> kinds = Stream.of(FailureKind.values()).map(Text::word).toList();
    String only = parts.group(2).toLowerCase(Locale.ROOT);
    if (!kinds.contains(only.replaceFirst("-\\p{XDigit}{8}$", ""))) {
      throw new KitException(
          "comms.knownFailures: `"
              + parts.group(2)
              + "` in `"
              + entry
              + "` is neither a finding's id nor one of the kinds "
              + String.join(", ", kinds));
    }
    return new KnownFailure(
        new IdPattern(parts.group(1).isEmpty() ? "*" : parts.group(1)), only, reason);
  }

  /** As it is typed. */
  public String text() {
    return pattern.glob() + (only.isEmpty() ? "" : "=" + only);
  }
}
