package io.github.commskit;

/** A stray that has connected and written. */
public interface StrayVisit {
  /** Closes its connection, if it stayed. */
  void leave();
}
