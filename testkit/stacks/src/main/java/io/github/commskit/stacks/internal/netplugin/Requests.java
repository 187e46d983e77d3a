package io.github.commskit.stacks.internal.netplugin;

import static io.github.commskit.stacks.internal.library.NativeFunction.NULL;

import io.github.commskit.rank.Deadline;
import io.github.commskit.stacks.internal.library.Backoff;
import io.github.commskit.stacks.internal.netplugin.PluginTable.Slice;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;

/**
 * Moves a batch of messages as NCCL's proxy does: it posts requests in order, keeps a few in
 * flight, and tests only the oldest.
 */
final class Requests {
  /** NCCL's steps for each channel. A sender must take as many for each receive of a group. */
  private static final int IN_FLIGHT = 8;

  private final PluginTable plugin;
  private final boolean mustFlush;
  private final long comm;
  private final Deadline deadline;

  Requests(PluginTransport transport, long comm, Deadline deadline) {
    this.plugin = transport.plugin;
    this.mustFlush = transport.alwaysFlushes;
    this.comm = comm;
    this.deadline = deadline;
  }

  void send(List<Slice> messages, int peersGroup) throws IOException {
    run(messages, true, 1, IN_FLIGHT * peersGroup, false);
  }

  /** Returns the slices, cut to the sizes that the plugin reports. */
  List<Slice> receive(List<Slice> buffers, int grouped, boolean flush) throws IOException {
    return run(buffers, false, grouped, IN_FLIGHT, flush);
  }

  private List<Slice> run(
      List<Slice> slices, boolean sends, int grouped, int mostOpen, boolean flush)
      throws IOException {
    String awaited = plugin.nameOf(sends ? "isend" : "irecv");
    Backoff backoff = new Backoff(deadline, awaited);
    Deque<Long> open = new ArrayDeque<>();
    List<Slice> done = new ArrayList<>();
    int posted = 0;
    while (done.size() < slices.size()) {
      if (posted < slices.size() && open.size() < mostOpen) {
        List<Slice> group = groupAt(slices, posted, grouped);
        long request = sends ? plugin.send(comm, group.get(0)) : plugin.receive(comm, group);
        if (request != NULL) {
          open.add(request);
          posted += group.size();
          continue;
        }
      }
      if (open.isEmpty() || !plugin.test(open.element())) {
        backoff.pause();
        continue;
      }
      open.remove();
      List<Slice> group = groupAt(slices, done.size(), grouped);
      List<Slice> moved = sends ? group : received(group);
      if (flush) {
        flush(moved);
      }
      done.addAll(moved);
      backoff = new Backoff(deadline, awaited);
    }
    return done;
  }

  private static List<Slice> groupAt(List<Slice> slices, int first, int grouped) {
    return slices.subList(first, Math.min(slices.size(), first + grouped));
  }

  private List<Slice> received(List<Slice> group) throws IOException {
    List<Slice> received = new ArrayList<>();
    for (Slice slice : group) {
      int bytes = plugin.testedBytes(received.size());
      if (bytes < 0 || bytes > slice.bytes()) {
        throw new IOException(
            plugin.nameOf("test") + " reported " + bytes + " bytes in room for " + slice.bytes());
      }
      received.add(new Slice(slice.address(), bytes, slice.tag(), slice.region()));
    }
    return received;
  }

  /** NCCL does not flush a request that brought no data. */
  private void flush(List<Slice> group) throws IOException {
    long bytes = 0;
    for (Slice slice : group) {
      bytes += slice.bytes();
    }
    long request = bytes == 0 ? NULL : beginFlush(group);
    Backoff backoff = new Backoff(deadline, plugin.nameOf("iflush"));
    while (request != NULL && !plugin.testFlush(request)) {
      backoff.pause();
    }
  }

  /** NCCL flushes only a GPU's memory, so a plugin may refuse any other. */
  private long beginFlush(List<Slice> group) throws IOException {
    try {
      return plugin.flush(comm, group);
    } catch (IOException refusal) {
      if (mustFlush) {
        throw refusal;
      }
      throw new UnsupportedOperationException(
          "it flushes no host memory: " + refusal.getMessage(), refusal);
    }
  }
}
