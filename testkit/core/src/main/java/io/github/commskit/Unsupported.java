package io.github.commskit;

import org.opentest4j.TestAbortedException;

/**
 * The stack does not offer what the scenario needs: the verdict {@code unsupported}. Any other
 * aborted test, such as by a JUnit assumption, is {@code skipped}.
 */
public final class Unsupported extends TestAbortedException {
  private static final long serialVersionUID = 1L;

  public Unsupported(String reason) {
    super(reason);
  }
}
