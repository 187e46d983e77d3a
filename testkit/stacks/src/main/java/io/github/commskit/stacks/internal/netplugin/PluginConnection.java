package io.github.commskit.stacks.internal.netplugin;

import static io.github.commskit.stacks.internal.library.NativeFunction.NULL;

import com.sun.jna.Pointer;
import io.github.commskit.rank.Connection;
import io.github.commskit.rank.Deadline;
import io.github.commskit.stacks.internal.library.NativeBuffer;
import io.github.commskit.stacks.internal.library.ResourceStack;
import io.github.commskit.stacks.internal.netplugin.PluginTable.Slice;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** A plugin's send or receive comm. Each batch of messages has one registered buffer. */
abstract class PluginConnection implements Connection {
  final ResourceStack parts = new ResourceStack();
  private final PluginTransport transport;
  private final PluginTable plugin;
  private final boolean sends;
  private long comm;
  private boolean broken;

  PluginConnection(PluginTransport transport, boolean sends) {
    this.transport = transport;
    this.plugin = transport.plugin;
    this.sends = sends;
  }

  /** Takes what connect or accept gave, and says whether that is a comm. */
  final boolean adopt(long given) {
    comm = given;
    if (given != NULL) {
      parts.own(() -> plugin.call(sends ? "closeSend" : "closeRecv", given));
    }
    return given != NULL;
  }

  @Override
  public final void write(byte[] data, Deadline deadline) throws IOException {
    writeBatch(List.of(data), List.of(), deadline);
  }

  @Override
  public final byte[] read(int maxBytes, Deadline deadline) throws IOException {
    return readBatch(List.of(maxBytes), List.of(), false, deadline).get(0);
  }

  @Override
  public final void writeBatch(List<byte[]> messages, List<Integer> tags, Deadline deadline)
      throws IOException {
    requireUsable(sends, "only the side that connected can write");
    List<Integer> sizes = new ArrayList<>();
    for (byte[] message : messages) {
      sizes.add(message.length);
    }
    int peersGroup = tags.isEmpty() ? 1 : transport.groupSize();
    Buffer buffer = new Buffer(sizes, tags);
    for (int i = 0; i < messages.size(); i++) {
      new Pointer(buffer.slices.get(i).address()).write(0, messages.get(i), 0, sizes.get(i));
    }
    try {
      new Requests(transport, comm, deadline).send(buffer.slices, peersGroup);
    } catch (IOException e) {
      throw buffer.abandon(e);
    }
    buffer.release();
  }

  @Override
  public final List<byte[]> readBatch(
      List<Integer> maxBytes, List<Integer> tags, boolean flush, Deadline deadline)
      throws IOException {
    requireUsable(!sends, "only the side that accepted can read");
    int grouped = tags.isEmpty() ? 1 : transport.groupSize();
    if (flush) {
      transport.requireFlush();
    }
    Buffer buffer = new Buffer(maxBytes, tags);
    List<byte[]> messages = new ArrayList<>();
    try {
      for (Slice slice :
          new Requests(transport, comm, deadline).receive(buffer.slices, grouped, flush)) {
        messages.add(new Pointer(slice.address()).getByteArray(0, slice.bytes()));
      }
    } catch (IOException e) {
      throw buffer.abandon(e);
    }
    buffer.release();
    return messages;
  }

  private void requireUsable(boolean rightSide, String otherwise) throws IOException {
    if (!rightSide) {
      throw new IOException(otherwise);
    }
    if (broken) {
      throw new IOException("an earlier request on this connection has failed or is still open");
    }
  }

  @Override
  public void close() throws IOException {
    parts.close();
  }

  /** Registered memory with one slice for each message. */
  private final class Buffer {
    /** NCCL's buffers are aligned, and plugins may count on it. */
    private static final int ALIGNMENT = 16;

    final List<Slice> slices = new ArrayList<>();
    private final NativeBuffer memory;
    private final long region;

    Buffer(List<Integer> sizes, List<Integer> tags) throws IOException {
      long total = 0;
      for (int size : sizes) {
        total += padded(size);
      }
      memory = new NativeBuffer(Math.max(total, 1));
      try {
        region = plugin.register(comm, memory);
      } catch (IOException e) {
        memory.close();
        throw e;
      }
      long address = memory.address();
      for (int size : sizes) {
        slices.add(new Slice(address, size, tags.isEmpty() ? 0 : tags.get(slices.size()), region));
        address += padded(size);
      }
    }

    /** Never 0, so that even an empty message lies inside the region. */
    private static long padded(int size) {
      return (Math.max(size, 1L) + ALIGNMENT - 1) & -ALIGNMENT;
    }

    void release() throws IOException {
      plugin.call("deregMr", comm, region);
      memory.close();
    }

    /**
     * The ABI cannot cancel a request, so the plugin may still use the memory: it is never freed.
     */
    IOException abandon(IOException failure) {
      broken = true;
      parts.own(() -> plugin.call("deregMr", comm, region));
      return failure;
    }
  }
}
