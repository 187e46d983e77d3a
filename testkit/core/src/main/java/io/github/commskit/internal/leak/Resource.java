package io.github.commskit.internal.leak;

import io.github.commskit.internal.Text;
import java.util.Optional;

/**
 * One thing that a rank holds.
 *
 * @param identity tells it from every other thing, also from one that takes its place
 * @param variety things of one variety are alike, such as TCP listeners
 * @param detail how a message shows it
 * @param descriptor where it is held, if it is a descriptor
 */
public record Resource(
    Kind kind, String identity, String variety, String detail, Optional<Descriptor> descriptor) {
  /** A descriptor's place. */
  public record Descriptor(int pid, int number) {}

  /** The sorts of things that are counted. */
  public enum Kind {
    SOCKET(true),
    QUEUE_PAIR(true),
    COMPLETION_QUEUE(true),
    MEMORY_REGION(true),
    PROTECTION_DOMAIN(true),
    UNIX_SOCKET(false),
    PIPE(false),
    EVENT_DESCRIPTOR(false),
    FILE(false),
    SHARED_MAPPING(false),
    SHARED_MEMORY_FILE(false),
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

  Resource(Kind kind, String identity, String detail) {
    this(kind, identity, kind.name(), detail, Optional.empty());
  }
}
