package io.github.commskit;

/** How a stack misbehaved: the {@code kind} of a failure in the reports. The worst comes first. */
public enum FailureKind {
  /** A rank died, or exited unasked. */
  CRASH,
  /** A sanitizer or Valgrind reported an error. */
  SANITIZER,
  /** A result was wrong, or a request succeeded that had to fail. */
  WRONG_DATA,
  /** Something did not happen in time. */
  HANG,
  /** A rank kept what it had to release. */
  LEAK,
  /** A valid request or peer got an error. */
  REFUSAL
}
