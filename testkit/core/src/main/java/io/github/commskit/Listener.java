package io.github.commskit;

/** A transport's listener. */
public interface Listener {
  Rank rank();

  byte[] handle();

  /** Sets a number aside for a connection to be accepted here; nothing is sent yet. */
  Connection nextConnection();

  /** Closes it; an error fails the scenario. */
  void close();

  /** Closes it after a fault, when the stack may answer with an error. */
  void discard();
}
