package io.github.commskit.stacks.internal.ras;

/** What a monitoring client is told, under NCCL's names. */
enum RasEvent {
  PEER_NEW(true),
  PEER_DEAD(true),
  PEER_CONNECTED(false),
  PEER_UNRESPONSIVE(false),
  PEER_KEEPALIVE_TIMEOUT(false),
  PEER_INIT_TIMEOUT(false),
  PEER_TIMEOUT_DEAD(false);

  private final boolean lifecycle;

  RasEvent(boolean lifecycle) {
    this.lifecycle = lifecycle;
  }

  /** Whether it is in the group {@code lifecycle}, and not in {@code trace}. */
  boolean isLifecycle() {
    return lifecycle;
  }
}
