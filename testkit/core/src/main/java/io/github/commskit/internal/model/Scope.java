package io.github.commskit.internal.model;

import java.util.Set;
import java.util.TreeSet;

/**
 * Requests that stand or fall together: those of one job, or of one listener and its connections.
 */
class Scope {
  final String name;
  final Set<Integer> ranks = new TreeSet<>();

  /** Its requests may fail or wait from here on. They still may not give wrong data. */
  boolean inDoubt;

  /** A rank has left or closed, which may end it for all. */
  boolean closing;

  /** The bytes of its largest request. */
  int largest;

  Scope(String name) {
    this.name = name;
  }

  /** For a request that needs the others to be there still. */
  void use() {
    inDoubt |= closing;
  }
}
