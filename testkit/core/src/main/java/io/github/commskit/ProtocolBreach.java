package io.github.commskit;

/** The rank program, and not the stack behind it, is at fault: the verdict {@code error}. */
public final class ProtocolBreach extends RuntimeException {
  private static final long serialVersionUID = 1L;

  public ProtocolBreach(String message) {
    super(message);
  }
}
