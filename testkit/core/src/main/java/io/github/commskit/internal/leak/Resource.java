package io.github.commskit.internal.leak;

import io.github.commskit.internal.Text;
import java.util.Optional;

/**
 * One thing that a rank holds.
 *
 * @param identity tells it from every other thing, also from one that takes its place
 * @param variety things of one variety are alike, such as TCP listeners
 * @param detail how a message shows it
 * @param handle how its process knows it, if it does
 */
public record Resource(
    Kind kind, String identity, String variety, String detail, Optional<Handle> handle) {
  /** The detail of a socket that is in none of the kernel's tables. */
  static final String UNCONNECTED = "socket that was reset or never connected";

  /** {@code name} is such as "fd 7", "task 120", "mapping 4096", or "qp" for any queue pair. */
  public record Handle(int pid, String name) {}

  /** Whether it is a mapping or a descriptor that the kernel's RDMA code has given. */
  boolean isOfAnRdmaDevice() {
    return detail.matches("(mapping of )?(/dev/infiniband/|anon_inode:\\[infiniband).*");
  }

  /** Whether it may be a connection that its peer has closed or reset. */
  boolean isEndedByItsPeer() {
    return variety.equals("tcp CLOSE_WAIT") || detail.equals(UNCONNECTED);
  }

  boolean isDescriptor() {
    return handle.filter(known -> known.name().startsWith("fd ")).isPresent();
  }

  /** The sorts of things that are counted. */
  public enum Kind {
    SOCKET(true),
    QUEUE_PAIR(true),
    COMPLETION_QUEUE(true),
    MEMORY_REGION(true),
    PROTECTION_DOMAIN(true),
    CM_ID(true),
    UNIX_SOCKET(false),
    PIPE(false),
    EVENT_DESCRIPTOR(false),
    FILE(false),
    SHARED_MAPPING(false),
    SHARED_MEMORY_FILE(false),
    THREAD(false),
    PROCESS(false),
    DEVICE_ALLOCATION(false),
    PINNED_ALLOCATION(false),
    GPU_STREAM(false),
    GPU_EVENT(false);

    /** False for what runtimes make once, on first need, and keep. */
    final boolean oneIsALeak;

    Kind(boolean oneIsALeak) {
      this.oneIsALeak = oneIsALeak;
    }

    String noun() {
      return Text.word(this).replace('-', ' ').replace("gpu", "GPU").replace("cm id", "RDMA CM id");
    }

    boolean isOnAnRdmaDevice() {
      return oneIsALeak && this != SOCKET;
    }
  }

  Resource(Kind kind, String identity, String detail) {
    this(kind, identity, kind.name(), detail, Optional.empty());
  }

  Resource(Kind kind, String identity, String detail, Handle handle) {
    this(kind, identity, kind.name(), detail, Optional.of(handle));
  }
}
