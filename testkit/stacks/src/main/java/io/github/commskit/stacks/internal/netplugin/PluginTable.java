package io.github.commskit.stacks.internal.netplugin;

import static io.github.commskit.stacks.internal.library.NativeFunction.NULL;

import com.sun.jna.Pointer;
import io.github.commskit.stacks.internal.library.CallMonitor;
import io.github.commskit.stacks.internal.library.NativeBuffer;
import io.github.commskit.stacks.internal.library.NativeFunction;
import java.io.IOException;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * An {@code ncclNet_vN_t}, with the differences between versions evened out. Where the ABI says
 * "call again" by a null result, so do these methods.
 */
public final class PluginTable {
  public static final int OLDEST = 6;
  public static final int NEWEST = 12;

  static final int HANDLE_BYTES = 128;

  /** The most receives that NCCL puts into one request. */
  static final int MOST_GROUPED = 8;

  private static final int HOST_MEMORY = 1;
  private static final int CUDA_MEMORY = 2;
  private static final int NO_TRAFFIC_CLASS = -1;
  private static final int PROPERTIES_BYTES = 512;
  private static final int POINTER_SUPPORT = 24;

  /** The functions in the order of their slots, after the name. */
  private static final List<String> SLOTS =
      List.of(
          "name",
          "init",
          "devices",
          "getProperties",
          "listen",
          "connect",
          "accept",
          "regMr",
          "regMrDmaBuf",
          "deregMr",
          "isend",
          "irecv",
          "iflush",
          "test",
          "closeSend",
          "closeRecv",
          "closeListen",
          "getDeviceMr",
          "irecvConsumed",
          "makeVDevice",
          "finalize");

  private static final Set<String> MUST_NOT_BLOCK =
      Set.of("connect", "accept", "isend", "irecv", "iflush", "test");

  private static final List<String> RESULTS =
      List.of(
          "success",
          "CUDA error",
          "system error",
          "internal error",
          "invalid argument",
          "invalid usage",
          "remote error",
          "in progress",
          "timeout");

  record Device(boolean takesHostMemory, boolean takesCudaMemory, int maxReceives) {}

  /** A part of a registered buffer, for one message. */
  record Slice(long address, int bytes, int tag, long region) {}

  private final Pointer table;
  private final int version;
  private final String owner;
  private final PluginLog log;
  private final CallMonitor calls;
  private final NativeBuffer config = new NativeBuffer(64);
  private final NativeBuffer out = new NativeBuffer(Long.BYTES);
  private final NativeBuffer secondOut = new NativeBuffer((long) MOST_GROUPED * Integer.BYTES);

  /** The five arrays of a receive. */
  private final NativeBuffer arrays = new NativeBuffer(5L * MOST_GROUPED * Long.BYTES);

  private long context;
  private long communicators;
  private int devices = -1;
  private @Nullable IOException initFailure;

  /** The owner begins the names of calls in messages, such as "the plugin's". */
  public PluginTable(long address, int version, String owner, PluginLog log, CallMonitor calls) {
    table = new Pointer(address);
    this.version = version;
    this.owner = owner;
    this.log = log;
    this.calls = calls;
    config.setInt(0, NO_TRAFFIC_CLASS);
  }

  String name() {
    Pointer name = table.getPointer(0);
    return name == null ? "" : name.getString(0);
  }

  String nameOf(String function) {
    return owner + " " + function;
  }

  boolean hasContexts() {
    return version >= 11;
  }

  /** Initialises the plugin unless that is done. One that failed is not fit for another try. */
  int devices() throws IOException {
    if (initFailure == null && devices < 0) {
      try {
        if (hasContexts()) {
          context = get("init", out, ++communicators, config, log, NULL);
        } else {
          call("init", log, NULL);
        }
        devices = (int) get("devices", out);
      } catch (IOException e) {
        initFailure = e;
      }
    }
    if (initFailure != null) {
      throw initFailure;
    }
    return devices;
  }

  /**
   * Ends the context, as at the end of a communicator.
   *
   * @param keepOneOpen begins the next one first. NCCL unloads a plugin with its last context, so a
   *     plugin need not be able to start again after that
   */
  void endContext(boolean keepOneOpen) throws IOException {
    long ending = context;
    devices = -1;
    if (keepOneOpen) {
      devices();
    }
    call("finalize", ending);
  }

  Device device(int device) throws IOException {
    try (NativeBuffer properties = new NativeBuffer(PROPERTIES_BYTES)) {
      call("getProperties", device, properties);
      int memory = properties.getInt(POINTER_SUPPORT);
      int maxReceivesAt = version >= 9 ? 52 : version == 8 ? 48 : 44;
      return new Device(
          (memory & HOST_MEMORY) != 0,
          (memory & CUDA_MEMORY) != 0,
          properties.getInt(maxReceivesAt));
    }
  }

  long listen(int device, NativeBuffer handle) throws IOException {
    return hasContexts()
        ? get("listen", context, device, handle, out)
        : get("listen", device, handle, out);
  }

  // Arguments that a later version appends are passed to all: C ignores the surplus.

  long connect(int device, NativeBuffer handle) throws IOException {
    if (hasContexts()) {
      return get("connect", context, device, handle, out, secondOut);
    }
    return version == 10
        ? get("connect", device, config, handle, out, secondOut)
        : get("connect", device, handle, out, secondOut);
  }

  long accept(long listener) throws IOException {
    return get("accept", listener, out, secondOut);
  }

  long register(long comm, NativeBuffer buffer) throws IOException {
    return get("regMr", comm, buffer, buffer.size(), HOST_MEMORY, out);
  }

  long send(long comm, Slice slice) throws IOException {
    long bytes = slice.bytes();
    return version >= 10
        ? get("isend", comm, slice.address(), bytes, slice.tag(), slice.region(), NULL, out)
        : get("isend", comm, slice.address(), bytes, slice.tag(), slice.region(), out);
  }

  long receive(long comm, List<Slice> group) throws IOException {
    fillArrays(group, version >= 9);
    return version >= 10
        ? get("irecv", comm, group.size(), array(0), array(1), array(2), array(3), array(4), out)
        : get("irecv", comm, group.size(), array(0), array(1), array(2), array(3), out);
  }

  /** Here a null result means that there is nothing to wait for. */
  long flush(long comm, List<Slice> group) throws IOException {
    fillArrays(group, false);
    return get("iflush", comm, group.size(), array(0), array(1), array(3), out);
  }

  /** Addresses, sizes, tags and regions. The profiler's handles stay null. */
  private void fillArrays(List<Slice> group, boolean wideSizes) {
    arrays.clear(arrays.size());
    for (int i = 0; i < group.size(); i++) {
      Slice slice = group.get(i);
      array(0).setLong((long) i * Long.BYTES, slice.address());
      array(1).setInt((long) i * (wideSizes ? Long.BYTES : Integer.BYTES), slice.bytes());
      array(2).setInt((long) i * Integer.BYTES, slice.tag());
      array(3).setLong((long) i * Long.BYTES, slice.region());
    }
  }

  private Pointer array(int index) {
    return arrays.share((long) index * MOST_GROUPED * Long.BYTES);
  }

  /** Whether the request is done. If so, {@link #testedBytes} has its sizes. */
  boolean test(long request) throws IOException {
    return get("test", request, out, secondOut) != 0;
  }

  /** NCCL gives no room for sizes here. */
  boolean testFlush(long request) throws IOException {
    return get("test", request, out, NULL) != 0;
  }

  int testedBytes(int index) {
    return secondOut.getInt((long) index * Integer.BYTES);
  }

  private long get(String function, Object... arguments) throws IOException {
    out.setLong(0, 0);
    secondOut.clear(secondOut.size());
    call(function, arguments);
    return out.getLong(0);
  }

  /** Read on each call: some plugins fill their table during init. */
  private long addressOf(String function) {
    return table.getLong((long) SLOTS.indexOf(function) * Long.BYTES);
  }

  void call(String function, Object... arguments) throws IOException {
    long address = addressOf(function);
    String name = nameOf(function);
    if (address == NULL) {
      throw new IOException(
          nameOf("table") + " of ABI v" + version + " has no " + function + " function");
    }
    int result =
        MUST_NOT_BLOCK.contains(function)
            ? calls.poll(name, NativeFunction.at(address), arguments)
            : calls.call(name, NativeFunction.at(address), arguments);
    String warning = log.takeWarning();
    if (result != 0) {
      throw new IOException(
          name
              + " returned "
              + result
              + (result > 0 && result < RESULTS.size() ? " (" + RESULTS.get(result) + ")" : "")
              + (warning.isEmpty() ? "" : ": " + warning));
    }
  }
}
