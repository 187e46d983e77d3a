package io.github.commskit.stacks.internal.netplugin;

import static io.github.commskit.stacks.internal.library.NativeFunction.NULL;

import io.github.commskit.rank.Connection;
import io.github.commskit.rank.Deadline;
import io.github.commskit.stacks.internal.library.Backoff;
import io.github.commskit.stacks.internal.library.NativeBuffer;
import io.github.commskit.stacks.internal.library.ResourceStack;
import java.io.IOException;

/** A plugin's send or receive comm. Each message has a registered buffer of its own. */
abstract class PluginConnection implements Connection {
  final ResourceStack parts = new ResourceStack();

  private final PluginTable plugin;
  private final boolean sends;
  private long comm;
  private boolean broken;

  PluginConnection(PluginTable plugin, boolean sends) {
    this.plugin = plugin;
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
    requireUsable(sends, "only the side that connected can write");
    NativeBuffer buffer = newBuffer(data.length);
    buffer.write(0, data, 0, data.length);
    transfer(buffer, data.length, deadline);
    buffer.close();
  }

  @Override
  public final byte[] read(int maxBytes, Deadline deadline) throws IOException {
    requireUsable(!sends, "only the side that accepted can read");
    NativeBuffer buffer = newBuffer(maxBytes);
    int bytes = transfer(buffer, maxBytes, deadline);
    try (buffer) {
      if (bytes < 0 || bytes > maxBytes) {
        throw new IOException("the plugin received " + bytes + " bytes into room for " + maxBytes);
      }
      return buffer.getByteArray(0, bytes);
    }
  }

  private void requireUsable(boolean rightSide, String otherwise) throws IOException {
    if (!rightSide) {
      throw new IOException(otherwise);
    }
    if (broken) {
      throw new IOException("an earlier request on this connection has failed or is still open");
    }
  }

  /** Never empty, since devices refuse to register an empty region. */
  private static NativeBuffer newBuffer(int bytes) {
    return new NativeBuffer(Math.max(bytes, 1));
  }

  /**
   * Returns the size that the plugin reports. After a failure the buffer must never be freed: the
   * ABI cannot cancel a request, so the plugin may still use it.
   */
  private int transfer(NativeBuffer buffer, int bytes, Deadline deadline) throws IOException {
    long region = plugin.register(comm, buffer);
    ResourceStack registration = new ResourceStack();
    registration.own(() -> plugin.call("deregMr", comm, region));
    int size;
    try {
      Backoff backoff = new Backoff(deadline, "the plugin's " + (sends ? "isend" : "irecv"));
      long request;
      while ((request = post(buffer, bytes, region)) == NULL) {
        backoff.pause();
      }
      while (!plugin.test(request)) {
        backoff.pause();
      }
      size = plugin.testedBytes();
    } catch (IOException e) {
      broken = true;
      parts.own(registration);
      throw e;
    }
    registration.close();
    return size;
  }

  private long post(NativeBuffer buffer, int bytes, long region) throws IOException {
    return sends
        ? plugin.send(comm, buffer, bytes, region)
        : plugin.receive(comm, buffer, bytes, region);
  }

  @Override
  public void close() throws IOException {
    parts.close();
  }
}
