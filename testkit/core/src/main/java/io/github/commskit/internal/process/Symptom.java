package io.github.commskit.internal.process;

import io.github.commskit.FailureKind;
import io.github.commskit.StackFailure;
import io.github.commskit.internal.Text;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * What the kit knows of a failure beyond its words. It travels as the cause of a {@link
 * StackFailure}, whose public form has no room for it.
 */
public final class Symptom extends Exception {
  private static final long serialVersionUID = 1L;

  private final int rank;
  private final String subject;
  private final transient Supplier<Optional<StackFailure>> correction;

  /**
   * Describes a failure.
   *
   * @param subject what failed, in words that are the same on every run, such as a request's verb
   * @param correction gives the failure in other words if what has happened since calls for that
   */
  public Symptom(int rank, String subject, Supplier<Optional<StackFailure>> correction) {
    super(Text.rank(rank) + ": " + subject, null, false, false);
    this.rank = rank;
    this.subject = subject;
    this.correction = correction;
  }

  public Symptom(int rank, String subject) {
    this(rank, subject, Optional::empty);
  }

  public static Optional<Symptom> of(Throwable failure) {
    return Stream.<Throwable>iterate(failure, Objects::nonNull, Throwable::getCause)
        .filter(Symptom.class::isInstance)
        .map(Symptom.class::cast)
        .findFirst();
  }

  public StackFailure toFailure(FailureKind kind, String message) {
    StackFailure failure = new StackFailure(kind, message);
    failure.initCause(this);
    return failure;
  }

  public int rank() {
    return rank;
  }

  public String subject() {
    return subject;
  }

  public Optional<StackFailure> correction() {
    return correction.get();
  }
}
