package io.github.commskit.stacks.internal.nccl;

import io.github.commskit.stacks.internal.library.NativeFunction;
import io.github.commskit.stacks.internal.nccl.Internals.Entry;
import java.io.IOException;

/** Calls the functions that NCCL does not export. */
final class InternalCalls {
  final Internals internals;

  private final Nccl nccl;
  private final long anchor;

  InternalCalls(Nccl nccl, Internals internals) throws IOException {
    this.nccl = nccl;
    this.internals = internals;
    anchor = nccl.anchorAddress();
  }

  void call(Entry entry, Object... arguments) throws IOException {
    nccl.call(entry.function(), NativeFunction.at(anchor + internals.get(entry)), arguments);
  }

  void callIfPresent(Entry entry, Object... arguments) throws IOException {
    if (internals.has(entry)) {
      call(entry, arguments);
    }
  }
}
