package io.github.commskit.internal.plan;

import io.github.commskit.internal.Text;
import java.util.Collection;
import java.util.function.Supplier;

/** A step is misspelt, or is not valid where it stands. */
public final class InvalidStep extends RuntimeException {
  private static final long serialVersionUID = 1L;
  private static final int LONGEST_WORD = 40;

  /** It has no stack trace, since the generator meets thousands. */
  public InvalidStep(String reason) {
    super(reason, null, false, false);
  }

  public static void unless(boolean valid, Supplier<String> reason) {
    if (!valid) {
      throw new InvalidStep(reason.get());
    }
  }

  static String quoted(String word) {
    return "`" + Text.shortened(withoutValue(word), LONGEST_WORD) + "`";
  }

  public static String didYouMean(String typed, Collection<String> valid) {
    return valid.isEmpty()
        ? ""
        : "; did you mean `" + Text.nearest(Text.shortened(typed, LONGEST_WORD), valid) + "`?";
  }

  public String reason() {
    return String.valueOf(getMessage());
  }

  /** A variable's value may be a secret. */
  static String withoutValue(String text) {
    return text.replaceFirst("(?s)=.+", "=...");
  }
}
