package io.github.commskit;

/** A stray that has landed. */
public interface StrayVisit {
  /** Closes its connection, if it stayed. */
  void leave();
}
