package io.github.commskit.internal.outcome;

import org.opentest4j.TestAbortedException;

/** Ends a scenario for a reason that only the kit can have. */
public final class NotCheckedException extends TestAbortedException {
  private static final long serialVersionUID = 1L;

  final Reason reason;

  public NotCheckedException(Reason reason, String message) {
    super(message);
    this.reason = reason;
  }
}
