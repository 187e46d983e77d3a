package io.github.commskit.internal.process;

import io.github.commskit.FailureKind;
import io.github.commskit.StackFailure;
import io.github.commskit.internal.Text;
import io.github.commskit.internal.evidence.Place;
import java.util.List;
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
  private final transient List<Place> places;
  private final transient Supplier<Optional<StackFailure>> correction;

  /**
   * Describes a failure.
   *
   * @param places as far as they are known without a look at the ranks, such as by a request's
   *     verb; a leak can have several
   * @param correction gives the failure in other words if what has happened since calls for that
   */
  public Symptom(int rank, List<Place> places, Supplier<Optional<StackFailure>> correction) {
    super(Text.rank(rank) + ": " + places.get(0).key(), null, false, false);
    this.rank = rank;
    this.places = places;
    this.correction = correction;
  }

  /** The subject is what failed, in words that are the same on every run. */
  public Symptom(int rank, String subject) {
    this(rank, List.of(Place.withoutCode(subject)), Optional::empty);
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
    return places.get(0);
  }

  public List<Place> furtherPlaces() {
    return places.subList(1, places.size());
  }

  public Optional<StackFailure> correction() {
    return correction.get();
  }
}
