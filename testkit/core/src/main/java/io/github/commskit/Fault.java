package io.github.commskit;

/** A fault in force. What a scenario does not undo is undone when it ends. */
public interface Fault {
  /** Does nothing the second time. */
  void undo();
}
