package io.github.commskit;

/** How a stack misbehaved: the {@code kind} of a failure in the reports. */
public enum FailureKind {
  /** A process of the job got a fatal signal. */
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
  REFUSAL,
  /** A rank or a program ended by itself: with a status other than 0, or unasked. */
  EXIT
}
