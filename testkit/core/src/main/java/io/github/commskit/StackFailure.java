package io.github.commskit;

/** The stack misbehaved: the verdict {@code failed}, as for any other {@link AssertionError}. */
public final class StackFailure extends AssertionError {
  private static final long serialVersionUID = 1L;

  private final FailureKind kind;
  private final String check;

  /** A failure of the kind {@link FailureKind#WRONG_DATA}, like a plain assertion's. */
  public StackFailure(String message) {
    this(FailureKind.WRONG_DATA, message);
  }

  public StackFailure(FailureKind kind, String message) {
    this(kind, "", message);
  }

  /**
   * A failure of a check that has a name, such as {@code barrier-holds}. The id of its finding is
   * made from that name. Without one, it is made from the scenario's id.
   */
  public StackFailure(FailureKind kind, String check, String message) {
    super(message);
    this.kind = kind;
    this.check = check;
  }

  /** Puts another failure in other words, and keeps its kind and its check. */
  public StackFailure(String message, Throwable cause) {
    super(message, cause);
    this.kind = cause instanceof StackFailure failure ? failure.kind : FailureKind.WRONG_DATA;
    this.check = cause instanceof StackFailure failure ? failure.check : "";
  }

  public FailureKind kind() {
    return kind;
  }

  /** The name of the check that failed, or the empty string. */
  public String check() {
    return check;
  }
}
