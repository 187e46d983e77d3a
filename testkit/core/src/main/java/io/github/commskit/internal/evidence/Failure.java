package io.github.commskit.internal.evidence;

import io.github.commskit.FailureKind;
import io.github.commskit.StackFailure;
import io.github.commskit.internal.Hashes;
import io.github.commskit.internal.Text;
import java.nio.charset.StandardCharsets;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;

/**
 * One failure of a scenario. A sweep can have several.
 *
 * @param formerId the id under which stored reports and lists may know it; see {@link FormerIds}
 */
public record Failure(FailureKind kind, String message, Place place, String formerId) {
  public static final Comparator<FailureKind> WORST_FIRST =
      Comparator.comparingInt(
          List.of(
                  FailureKind.CRASH,
                  FailureKind.SANITIZER,
                  FailureKind.WRONG_DATA,
                  FailureKind.EXIT,
                  FailureKind.HANG,
                  FailureKind.LEAK,
                  FailureKind.REFUSAL)
              ::indexOf);

  private static final int ID_BYTES = 4;

  /** Describes a failure of which nothing is known but what was thrown in this scenario. */
  public static Failure of(Throwable thrown, String scenario) {
    FailureKind kind =
        thrown instanceof StackFailure failure ? failure.kind() : FailureKind.WRONG_DATA;
    String check = thrown instanceof StackFailure failure ? failure.check() : "";
    // All runs of a method share its unnamed checks, on any transport.
    String name = check.isEmpty() ? "in " + scenario.replaceFirst("[@\\[].*", "") : check;
    return new Failure(
        kind,
        Objects.requireNonNullElse(thrown.getMessage(), thrown.toString()).strip(),
        Place.withoutCode("check " + name),
        FormerIds.of(kind, FormerIds.keyOfCheck(thrown)));
  }

  public static Failure at(Place place, FailureKind kind, String message) {
    return new Failure(kind, message, place, FormerIds.of(kind, place.key()));
  }

  public Failure withMessage(String other) {
    return new Failure(kind, other, place, formerId);
  }

  /** The same for all failures of one kind in one place, in every run. */
  public String findingId() {
    return id(kind, place.key() + place.detail());
  }

  static String id(FailureKind kind, String key) {
    return Text.word(kind)
        + "-"
        + Hashes.hex(ID_BYTES, List.of(key.getBytes(StandardCharsets.UTF_8)));
  }

  public boolean hasId(String id) {
    return id.equals(findingId()) || id.equals(formerId);
  }
}
