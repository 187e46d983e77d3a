package io.github.commskit.stacks.internal.bootstrap;

import io.github.commskit.rank.Deadline;
import io.github.commskit.stacks.internal.net.BackgroundTask;
import io.github.commskit.stacks.internal.net.EventLoop;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Deque;

/** Owns all that a job has opened, so that any state can be left without a leak. */
final class JobResources {
  final EventLoop loop;
  private final Deque<BackgroundTask> parts = new ArrayDeque<>();

  JobResources(EventLoop loop) {
    this.loop = loop;
  }

  <T extends BackgroundTask> T own(T part) {
    parts.push(part);
    return part;
  }

  void release(BackgroundTask part) {
    parts.remove(part);
    part.close();
  }

  /** Waits for anything to happen, unless a part has failed. */
  void await(Deadline deadline, String awaited) throws IOException {
    for (BackgroundTask part : parts) {
      part.check();
    }
    loop.await(deadline, awaited);
  }

  /** Closes the parts in reverse order. The scope can then be used again. */
  void close() throws IOException {
    for (BackgroundTask part = parts.poll(); part != null; part = parts.poll()) {
      part.close();
    }
    loop.awaitRelease();
  }
}
