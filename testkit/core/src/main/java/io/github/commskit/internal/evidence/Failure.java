package io.github.commskit.internal.evidence;

import io.github.commskit.FailureKind;
import io.github.commskit.StackFailure;
import io.github.commskit.internal.Hashes;
import io.github.commskit.internal.Text;
import java.nio.charset.StandardCharsets;
import java.util.List;

/** One failure of a scenario. A sweep can have several. */
public record Failure(FailureKind kind, String message, Place place) {
  private static final int ID_BYTES = 4;

  /** Describes a failure of which nothing is known but what was thrown. */
  public static Failure of(Throwable thrown, String message) {
    FailureKind kind =
        thrown instanceof StackFailure failure ? failure.kind() : FailureKind.WRONG_DATA;
    return new Failure(kind, message, Place.ofCheck(thrown));
  }

  /** The same for all failures of one kind in one place, in every run. */
  public String findingId() {
    return Text.word(kind)
        + "-"
        + Hashes.hex(ID_BYTES, List.of(place.key().getBytes(StandardCharsets.UTF_8)));
  }
}
