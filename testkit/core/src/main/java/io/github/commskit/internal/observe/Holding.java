package io.github.commskit.internal.observe;

import io.github.commskit.internal.Text;

/**
 * One thing that a rank holds.
 *
 * @param identity tells it from every other thing, also from one that takes its place
 * @param variety things of one variety can stand in for each other
 * @param detail how a message shows it
 */
record Holding(Kind kind, String identity, String variety, String detail) {
  enum Kind {
    SOCKET(true),
    QUEUE_PAIR(true),
    COMPLETION_QUEUE(true),
    MEMORY_REGION(true),
    PROTECTION_DOMAIN(true),
    UNIX_SOCKET(false),
    PIPE(false),
    EVENT_DESCRIPTOR(false),
    FILE(false),
    THREAD(false),
    PROCESS(false);

    /** False for what runtimes make once, on first need, and keep. */
    final boolean oneIsALeak;

    Kind(boolean oneIsALeak) {
      this.oneIsALeak = oneIsALeak;
    }

    String noun() {
      return Text.word(this).replace('-', ' ');
    }
  }

  Holding(Kind kind, String identity, String detail) {
    this(kind, identity, kind.name(), detail);
  }
}
