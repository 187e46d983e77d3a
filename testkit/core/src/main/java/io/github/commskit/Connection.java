package io.github.commskit;

import java.time.Duration;

/** One end of a transport's connection, from before its first step until it is closed. */
public interface Connection {
  Rank rank();

  /** Connects or accepts, and asks for the next step as long as the answer is {@code pending}. */
  Call beginOpen();

  Call beginOpen(Duration timeout);

  /** Asks for one step of the connect or accept. */
  Call step();

  /** Stops asking for further steps, so that the open call ends at its next {@code pending}. */
  void pause();

  Call beginWrite(byte[] data);

  Call beginWrite(byte[] data, Duration timeout);

  Call beginRead(int mostBytes);

  Call beginRead(int mostBytes, Duration timeout);

  /** Closes it; an error fails the scenario. */
  void close();

  /** Closes it in any state, once its request has answered; the stack may answer with an error. */
  void discard();

  /** Its number in the rank protocol, for a request of your own: {@link Rank#beginRequest}. */
  default int number() {
    throw new UnsupportedOperationException("only the kit's own connections have a number");
  }
}
