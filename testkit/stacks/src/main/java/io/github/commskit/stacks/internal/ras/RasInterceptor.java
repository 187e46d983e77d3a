package io.github.commskit.stacks.internal.ras;

/** Sits between the protocol and its sockets, where it can watch or change what passes. */
public interface RasInterceptor {
  RasInterceptor NONE = new RasInterceptor() {};

  /** Returns what the sockets report to. Called once. */
  default RasEvents inbound(RasEvents protocol) {
    return protocol;
  }

  /** Returns what the protocol writes to, and what events name. Called for each socket. */
  default RasSocket outbound(RasSocket socket) {
    return socket;
  }
}
