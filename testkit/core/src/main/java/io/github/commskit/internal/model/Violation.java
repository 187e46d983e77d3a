package io.github.commskit.internal.model;

import io.github.commskit.FailureKind;
import io.github.commskit.StackFailure;

/**
 * An answer of {@code ok} that cannot be right.
 *
 * @param check the name that the catalogue has for the same check, so that one bug is one finding
 */
public record Violation(String check, String message) {
  public StackFailure toFailure(FailureKind kind) {
    return new StackFailure(kind, check, message);
  }
}
