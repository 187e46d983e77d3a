package io.github.commskit;

import org.opentest4j.TestAbortedException;

/**
 * The stack does not offer what the scenario needs: the verdict {@code unsupported}. Any other
 * aborted test, such as by a JUnit assumption, is {@code skipped}.
 */
public final class Unsupported extends TestAbortedException {
  private static final long serialVersionUID = 1L;

  private final boolean faultNotSetUp;

  public Unsupported(String reason) {
    this(reason, false);
  }

  private Unsupported(String reason, boolean faultNotSetUp) {
    super(reason);
    this.faultNotSetUp = faultNotSetUp;
  }

  /**
   * The stack offers what the scenario needs, but gave its fault nothing to act on, such as no
   * listener for a stray. The verdict is the same, and the message says which of the two it is.
   */
  public static Unsupported faultNotSetUp(String reason) {
    return new Unsupported("the fault could not be set up: " + reason, true);
  }

  /** Whether it came from {@link #faultNotSetUp}. */
  public boolean isFaultNotSetUp() {
    return faultNotSetUp;
  }
}
