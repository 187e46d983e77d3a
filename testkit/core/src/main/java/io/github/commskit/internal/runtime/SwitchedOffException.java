package io.github.commskit.internal.runtime;

import org.opentest4j.TestAbortedException;

/** Skips a scenario because the user has said so, which {@code comms.strict} does not mind. */
public final class SwitchedOffException extends TestAbortedException {
  private static final long serialVersionUID = 1L;

  public SwitchedOffException(String message) {
    super(message);
  }
}
