package io.github.commskit.stacks.internal.netplugin;

import static io.github.commskit.stacks.internal.library.NativeFunction.NULL;

import io.github.commskit.rank.Capability;
import io.github.commskit.rank.Connection;
import io.github.commskit.rank.Deadline;
import io.github.commskit.rank.Listener;
import io.github.commskit.rank.RankStack;
import io.github.commskit.rank.Transport;
import io.github.commskit.rank.TransportFactory;
import io.github.commskit.stacks.internal.library.Backoff;
import io.github.commskit.stacks.internal.library.NativeBuffer;
import java.io.IOException;
import java.util.Arrays;

/** A plugin's first device as a transport. Each step is one call of its connect or accept. */
public final class PluginTransport implements Transport {
  private static final int DEVICE = 0;

  /** How long a connect that is closed while pending may take to come to its end. */
  private static final long WIND_DOWN_MILLIS = 500;

  final PluginTable plugin;
  private final PluginTable.Device device;
  final boolean alwaysFlushes;
  private final boolean builtIn;

  private PluginTransport(PluginTable plugin, boolean alwaysFlushes, boolean builtIn)
      throws IOException {
    if (plugin.devices() < 1) {
      throw new IOException(plugin.nameOf("init") + " found no device; the rank's log may say why");
    }
    device = plugin.device(DEVICE);
    if (!device.takesHostMemory()) {
      throw new UnsupportedOperationException(
          plugin.nameOf("device") + " does not take host memory");
    }
    this.plugin = plugin;
    this.alwaysFlushes = alwaysFlushes;
    this.builtIn = builtIn;
  }

  /**
   * Gives the stack this transport, and what the ABI promises.
   *
   * @param alwaysFlushes whether iflush must work on host memory
   * @param builtIn whether the table is NCCL's own, which is never unloaded
   */
  public static RankStack addTo(
      RankStack stack, PluginTable plugin, boolean alwaysFlushes, boolean builtIn) {
    RankStack offering =
        stack
            // No call of the ABI may block, so every wait is the adapter's and can end on time.
            .withCapabilities(
                Capability.DEADLINE,
                Capability.POLLED,
                Capability.BATCH,
                Capability.TAGS,
                Capability.FLUSH)
            .withTransport(
                new TransportFactory() {
                  @Override
                  public Transport open() throws IOException {
                    return new PluginTransport(plugin, alwaysFlushes, builtIn);
                  }
                });
    return plugin.hasContexts() ? offering.withCapabilities(Capability.FINALIZE) : offering;
  }

  /** How many receives go into one request. */
  int groupSize() {
    if (device.maxReceives() < 2) {
      throw new UnsupportedOperationException(
          "the device's maxRecvs is " + device.maxReceives() + ", so NCCL never groups receives");
    }
    return Integer.highestOneBit(Math.min(device.maxReceives(), PluginTable.MOST_GROUPED));
  }

  void requireFlush() {
    if (!alwaysFlushes && !device.takesCudaMemory()) {
      throw new UnsupportedOperationException(
          "the device takes no CUDA memory, so NCCL never calls iflush");
    }
  }

  @Override
  public void shutDown() throws IOException {
    plugin.endContext(!builtIn);
  }

  @Override
  public Listener listen(Deadline deadline) throws IOException {
    try (NativeBuffer handle = new NativeBuffer(PluginTable.HANDLE_BYTES)) {
      long comm = plugin.listen(DEVICE, handle);
      if (comm == NULL) {
        throw new IOException(plugin.nameOf("listen") + " succeeded but gave no listener");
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
      super(PluginTransport.this, true);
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
      Backoff backoff = new Backoff(deadline, plugin.nameOf("connect") + " to end");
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
      return new PluginConnection(PluginTransport.this, false) {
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
