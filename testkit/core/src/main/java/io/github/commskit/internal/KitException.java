package io.github.commskit.internal;

/** The kit, its set-up or a rank program's protocol broke: the verdict {@code error}. */
public class KitException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  public KitException(String message) {
    super(message);
  }

  public KitException(String message, Throwable cause) {
    super(message, cause);
  }
}
