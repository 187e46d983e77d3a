package io.github.commskit.scenarios;

import io.github.commskit.Capability;
import io.github.commskit.Handshake;
import io.github.commskit.JobId;
import io.github.commskit.Listener;
import io.github.commskit.Stack;
import io.github.commskit.Stray;
import java.util.function.Supplier;

/** What a stray does. The constants' names are parts of ids. */
enum Behaviour {
  CLOSE,
  RESET,
  PARTIAL,
  WRONG_COOKIE,
  JUNK,
  HTTP,
  SILENT,
  WRONG_TYPE,
  COOKIE_ONLY,
  HELLO_ONLY,
  BAD_LENGTH,
  BAD_RANK;

  /**
   * Ends the scenario as unsupported before any rank has started, if the handshake is not known.
   */
  void require(Stack stack) {
    if (this == WRONG_TYPE || this == COOKIE_ONLY || completesHello()) {
      stack.require(Capability.WIRE);
    }
  }

  /** Where the hello is the whole handshake, such a stray cannot be told from a peer. */
  boolean completesHello() {
    return this == HELLO_ONLY || this == BAD_LENGTH || this == BAD_RANK;
  }

  Stray at(Stack stack, JobId job) {
    return stray(() -> Handshake.of(stack, job));
  }

  Stray at(Stack stack, Listener listener) {
    return stray(() -> Handshake.of(stack, listener));
  }

  Stray stray(Supplier<Handshake> handshake) {
    return switch (this) {
      case CLOSE -> Stray.close();
      case RESET -> Stray.reset();
      case PARTIAL -> Stray.partial();
      case WRONG_COOKIE -> Stray.wrongCookie();
      case JUNK -> Stray.junk();
      case HTTP -> Stray.httpGet();
      case SILENT -> Stray.silent();
      case WRONG_TYPE -> handshake.get().wrongType();
      case COOKIE_ONLY -> handshake.get().cookieOnly();
      case HELLO_ONLY -> handshake.get().helloOnly();
      case BAD_LENGTH -> handshake.get().badLength();
      case BAD_RANK -> handshake.get().badRank();
    };
  }
}
