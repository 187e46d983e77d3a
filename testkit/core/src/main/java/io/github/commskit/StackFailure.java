package io.github.commskit;

/** The stack misbehaved: the verdict {@code failed}, as for any other {@link AssertionError}. */
public final class StackFailure extends AssertionError {
  private static final long serialVersionUID = 1L;

  public StackFailure(String message) {
    super(message);
  }

  public StackFailure(String message, Throwable cause) {
    super(message, cause);
  }
}
