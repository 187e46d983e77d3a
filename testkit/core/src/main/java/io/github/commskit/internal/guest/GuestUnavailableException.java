package io.github.commskit.internal.guest;

/** This machine cannot run guests until a {@link Gap} is mended. */
public final class GuestUnavailableException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  private final transient Gap gap;

  GuestUnavailableException(Gap gap) {
    super(gap.toString());
    this.gap = gap;
  }

  public Gap gap() {
    return gap;
  }
}
