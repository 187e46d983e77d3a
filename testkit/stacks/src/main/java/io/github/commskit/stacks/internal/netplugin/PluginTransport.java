package io.github.commskit.stacks.internal.netplugin;

import static io.github.commskit.stacks.internal.library.NativeFunction.NULL;

import io.github.commskit.rank.Connection;
import io.github.commskit.rank.Deadline;
import io.github.commskit.rank.Listener;
import io.github.commskit.rank.Transport;
import io.github.commskit.stacks.internal.library.Backoff;
import io.github.commskit.stacks.internal.library.NativeBuffer;
import java.io.IOException;
import java.util.Arrays;

/** A plugin's first device as a transport. Each step is one call of its connect or accept. */
final class PluginTransport implements Transport {
  private static final int DEVICE = 0;

  /** How long a connect that is closed while pending may take to come to its end. */
  private static final long WIND_DOWN_MILLIS = 500;

  private final PluginTable plugin;

  PluginTransport(PluginTable plugin, int devices) throws IOException {
    if (devices < 1) {
      throw new IOException("the plugin has no device; its log may say why");
    }
    if (!plugin.takesHostMemory(DEVICE)) {
      throw new UnsupportedOperationException("the plugin's device does not take host memory");
    }
    this.plugin = plugin;
  }

  @Override
  public Listener listen(Deadline deadline) throws IOException {
    try (NativeBuffer handle = new NativeBuffer(PluginTable.HANDLE_BYTES)) {
      long comm = plugin.listen(DEVICE, handle);
      if (comm == NULL) {
        throw new IOException("the plugin's listen succeeded but gave no listener");
      }
      return new PluginListener(comm, handle.bytes());
    }
  }

  /** The ABI has no length, so a short handle reaches the plugin filled up with zeros. */
  @Override
  public Connection connect(byte[] handle, Deadline deadline) throws IOException {
    if (handle.length > PluginTable.HANDLE_BYTES) {
      throw new IOException(
          "a handle has at most " + PluginTable.HANDLE_BYTES + " bytes, not " + handle.length);
    }
    return new Connecting(NativeBuffer.of(Arrays.copyOf(handle, PluginTable.HANDLE_BYTES)));
  }

  private final class Connecting extends PluginConnection {
    /** The plugin keeps its progress in here, so every poll gets the same copy. */
    private final NativeBuffer handle;

    private boolean pending;

    Connecting(NativeBuffer handle) {
      super(plugin, true);
      this.handle = handle;
    }

    @Override
    public boolean step(Deadline deadline) throws IOException {
      pending = false;
      pending = !adopt(plugin.connect(DEVICE, handle));
      return !pending;
    }

    /** The ABI cannot cancel a connect, so the plugin gets the chance to finish or fail it. */
    @Override
    public void close() throws IOException {
      Deadline deadline = Deadline.afterMillis(WIND_DOWN_MILLIS);
      Backoff backoff = new Backoff(deadline, "the plugin to end a connect that is closed");
      try {
        while (pending && !step(deadline)) {
          backoff.pause();
        }
      } catch (IOException e) {
        System.err.println("gave up a pending connect: " + e.getMessage());
      }
      // The plugin may still point into the handle of a connect that has not ended.
      if (!pending) {
        parts.own(handle);
      }
      super.close();
    }
  }

  private final class PluginListener implements Listener {
    private final byte[] handle;
    private long comm;

    PluginListener(long comm, byte[] handle) {
      this.comm = comm;
      this.handle = handle;
    }

    @Override
    public byte[] handle() {
      return handle.clone();
    }

    @Override
    public Connection accept(Deadline deadline) {
      return new PluginConnection(plugin, false) {
        @Override
        public boolean step(Deadline deadline) throws IOException {
          if (comm == NULL) {
            throw new IOException("the listener is closed");
          }
          return adopt(plugin.accept(comm));
        }
      };
    }

    @Override
    public void close() throws IOException {
      long closing = comm;
      comm = NULL;
      plugin.call("closeListen", closing);
    }
  }
}
