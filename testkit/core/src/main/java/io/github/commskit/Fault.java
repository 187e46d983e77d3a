package io.github.commskit;

/**
 * A fault in force. Any two combine, and undoing one leaves the other. What a scenario does not
 * undo is undone when it ends.
 */
public interface Fault {
  /** Does nothing the second time. */
  void undo();
}
