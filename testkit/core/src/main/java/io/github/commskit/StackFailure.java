package io.github.commskit;

/** The stack misbehaved: the verdict {@code failed}, as for any other {@link AssertionError}. */
public final class StackFailure extends AssertionError {
  private static final long serialVersionUID = 1L;

  private final FailureKind kind;

  /** A failure of the kind {@link FailureKind#WRONG_DATA}, like a plain assertion's. */
  public StackFailure(String message) {
    this(FailureKind.WRONG_DATA, message);
  }

  public StackFailure(FailureKind kind, String message) {
    super(message);
    this.kind = kind;
  }

  /** Puts another failure in other words, and keeps its kind. */
  public StackFailure(String message, Throwable cause) {
    super(message, cause);
    this.kind = cause instanceof StackFailure failure ? failure.kind : FailureKind.WRONG_DATA;
  }

  public FailureKind kind() {
    return kind;
  }
}
