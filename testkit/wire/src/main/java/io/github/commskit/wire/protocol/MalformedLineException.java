package io.github.commskit.wire.protocol;

/** A line, or a value in it, breaks the rank protocol. The message says how. */
public final class MalformedLineException extends IllegalArgumentException {
  private static final long serialVersionUID = 1L;

  public MalformedLineException(String message) {
    super(message);
  }

  @Override
  public String getMessage() {
    return String.valueOf(super.getMessage());
  }
}
