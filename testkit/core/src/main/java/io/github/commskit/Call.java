package io.github.commskit;

import java.time.Duration;
import java.util.Optional;

/**
 * A request that has been sent. Waiting for it fails the scenario if the rank hangs, and ends the
 * scenario as {@code unsupported} if that is the answer.
 */
public interface Call {
  Rank rank();

  /** Waits for {@code ok}; an {@code error} fails the scenario. */
  void await();

  /** Waits for {@code ok}, and gives the data that came with it. */
  byte[] data();

  /** Waits for the answer, and says whether it was {@code ok}. */
  boolean succeeds();

  /** Waits for the answer, and gives its text if it was {@code error}. */
  Optional<String> error();

  /** Waits for the answer, and says whether it was {@code pending}, as a single step's can be. */
  boolean isPending();

  /** Waits for the answer, whatever its status, and gives its line with long values cut short. */
  String line();

  /** Says whether the answer has come, without waiting. */
  boolean hasEnded();

  /** Waits up to the limit for the answer, and says whether it came. Having none is no failure. */
  boolean endsWithin(Duration limit);

  /** Waits for {@code ok}, and gives the value that came with it under this key. */
  default String value(String key) {
    throw new UnsupportedOperationException("only the kit's own calls have values");
  }
}
