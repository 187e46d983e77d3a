package io.github.commskit.internal.process;

import io.github.commskit.FailureKind;
import io.github.commskit.StackFailure;
import io.github.commskit.internal.Text;
import io.github.commskit.internal.evidence.Place;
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
  private final transient Place place;
  private final transient Supplier<Optional<StackFailure>> correction;

  /**
   * Describes a failure.
   *
   * @param place as far as it is known without a look at the ranks, such as by a request's verb
   * @param correction gives the failure in other words if what has happened since calls for that
   */
  public Symptom(int rank, Place place, Supplier<Optional<StackFailure>> correction) {
    super(Text.rank(rank) + ": " + place.key(), null, false, false);
    this.rank = rank;
    this.place = place;
    this.correction = correction;
  }

  /** The subject is what failed, in words that are the same on every run. */
  public Symptom(int rank, String subject) {
    this(rank, Place.withoutCode(subject), Optional::empty);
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

  public Place place() {
    return place;
  }

  public Optional<StackFailure> correction() {
    return correction.get();
  }
}
