package io.github.commskit.internal.guest;

/** This machine cannot run guests until a {@link MissingPrerequisite} is provided. */
public final class GuestUnavailableException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  private final transient MissingPrerequisite prerequisite;

  GuestUnavailableException(MissingPrerequisite prerequisite) {
    super(prerequisite.toString());
    this.prerequisite = prerequisite;
  }

  public MissingPrerequisite prerequisite() {
    return prerequisite;
  }
}
