package io.github.commskit.internal.report;

import io.github.commskit.Unsupported;
import io.github.commskit.internal.Text;
import java.util.Locale;
import org.opentest4j.TestAbortedException;

/** How a scenario ended. */
public enum Verdict {
  PASSED,
  FAILED,
  KNOWN_FAILURE,
  UNSUPPORTED,
  SKIPPED,
  ERROR;

  /** Only an assertion accuses the stack; any other exception is the kit's or the scenario's. */
  public static Verdict of(Throwable thrown) {
    if (thrown instanceof Unsupported) {
      return UNSUPPORTED;
    } else if (thrown instanceof TestAbortedException) {
      return SKIPPED;
    }
    return thrown instanceof AssertionError ? FAILED : ERROR;
  }

  /** Whether a check ran to a result. */
  boolean isResult() {
    return this == PASSED || this == FAILED || this == KNOWN_FAILURE;
  }

  boolean breaksBuild() {
    return this == FAILED || this == ERROR;
  }

  /** As the console shows it. */
  String label() {
    return Text.word(this).toUpperCase(Locale.ROOT);
  }
}
