package io.github.commskit.internal.fault;

import io.github.commskit.wire.agent.CallRule;

/** What can be wrong with a running process, until that is undone. */
public sealed interface ProcessFault {
  record Frozen() implements ProcessFault {}

  record SocketCopies() implements ProcessFault {}

  /** Room for this many descriptors beyond those that are open when it is set. */
  record FewDescriptors(int spare) implements ProcessFault {
    public FewDescriptors {
      if (spare < 0) {
        throw new IllegalArgumentException("the room for descriptors is 0 or more, not " + spare);
      }
    }
  }

  record LittleLockedMemory(long bytes) implements ProcessFault {
    public LittleLockedMemory {
      if (bytes < 0) {
        throw new IllegalArgumentException("a limit on locked memory is 0 or more, not " + bytes);
      }
    }
  }

  record AtCalls(CallRule rule) implements ProcessFault {}
}
