package io.github.commskit.internal.runtime;

import io.github.commskit.internal.KitException;

/** A runtime has broken beyond repair, so the run must end. */
public final class RuntimeLostException extends KitException {
  private static final long serialVersionUID = 1L;

  public RuntimeLostException(String message, Throwable cause) {
    super(message, cause);
  }
}
