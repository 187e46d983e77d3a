package io.github.commskit.internal.outcome;

import io.github.commskit.internal.Text;
import java.util.Locale;

/** How a scenario ended. */
public enum Verdict {
  PASSED,
  FAILED,
  KNOWN_FAILURE,
  UNSUPPORTED,
  SKIPPED,
  ERROR;

  /** Whether a check ran to a result. */
  public boolean isResult() {
    return this == PASSED || this == FAILED || this == KNOWN_FAILURE;
  }

  public boolean breaksBuild() {
    return this == FAILED || this == ERROR;
  }

  /** As the console shows it. */
  public String label() {
    return Text.word(this).toUpperCase(Locale.ROOT);
  }
}
