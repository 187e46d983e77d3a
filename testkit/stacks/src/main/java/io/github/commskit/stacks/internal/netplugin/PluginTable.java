package io.github.commskit.stacks.internal.netplugin;

import static io.github.commskit.stacks.internal.library.NativeFunction.NULL;

import com.sun.jna.Pointer;
import io.github.commskit.stacks.internal.library.LibraryFile;
import io.github.commskit.stacks.internal.library.NativeBuffer;
import io.github.commskit.stacks.internal.library.NativeFunction;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;

/**
 * A plugin's {@code ncclNet_vN_t}, with the differences between versions evened out. Where the ABI
 * says "call again" by a null result, so do these methods.
 */
final class PluginTable {
  static final int HANDLE_BYTES = 128;

  private static final String SYMBOL = "ncclNetPlugin_v";
  private static final int OLDEST = 6;
  private static final int NEWEST = 12;
  private static final int HOST_MEMORY = 1;
  private static final int TAG = 0;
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
          "closeListen");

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

  private final Pointer table;
  private final int version;
  private final PluginLog log;
  private final NativeBuffer config = new NativeBuffer(64);
  private final NativeBuffer out = new NativeBuffer(Long.BYTES);
  private final NativeBuffer secondOut = new NativeBuffer(Long.BYTES);
  private long context;

  PluginTable(long address, int version, PluginLog log) {
    table = new Pointer(address);
    this.version = version;
    this.log = log;
    config.setInt(0, NO_TRAFFIC_CLASS);
  }

  static String symbol(int version) {
    return SYMBOL + version;
  }

  /** The versions that the library exports and this class knows, newest first. Never empty. */
  static List<Integer> versionsIn(LibraryFile file) throws IOException {
    Set<String> candidates = new HashSet<>();
    for (int version = 1; version <= 4 * NEWEST; version++) {
      candidates.add(symbol(version));
    }
    Set<String> exported = file.exported(candidates).keySet();
    List<Integer> known = new ArrayList<>();
    for (int version = NEWEST; version >= OLDEST; version--) {
      if (exported.contains(symbol(version))) {
        known.add(version);
      }
    }
    if (known.isEmpty()) {
      throw file.problem(
          "exports no known table: none of "
              + symbol(OLDEST)
              + " to "
              + symbol(NEWEST)
              + (exported.isEmpty() ? "" : ", only " + String.join(", ", new TreeSet<>(exported))));
    }
    return known;
  }

  String name() {
    Pointer name = table.getPointer(0);
    return name == null ? "" : name.getString(0);
  }

  /** Initialises the plugin and returns its number of devices. */
  int init() throws IOException {
    if (version >= 11) {
      long communicatorId = 1;
      context = get("init", out, communicatorId, config, log, NULL);
    } else {
      call("init", log, NULL);
    }
    return (int) get("devices", out);
  }

  boolean takesHostMemory(int device) throws IOException {
    try (NativeBuffer properties = new NativeBuffer(PROPERTIES_BYTES)) {
      call("getProperties", device, properties);
      return (properties.getInt(POINTER_SUPPORT) & HOST_MEMORY) != 0;
    }
  }

  long listen(int device, NativeBuffer handle) throws IOException {
    return version >= 11
        ? get("listen", context, device, handle, out)
        : get("listen", device, handle, out);
  }

  // Arguments that a later version appends are passed to all: C ignores the surplus.

  long connect(int device, NativeBuffer handle) throws IOException {
    if (version >= 11) {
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

  long send(long comm, NativeBuffer buffer, long bytes, long region) throws IOException {
    return version >= 10
        ? get("isend", comm, buffer, bytes, TAG, region, NULL, out)
        : get("isend", comm, buffer, bytes, TAG, region, out);
  }

  long receive(long comm, NativeBuffer buffer, long bytes, long region) throws IOException {
    // Five arrays of one element. Little-endian, so a 64-bit size also reads as a 32-bit one.
    try (NativeBuffer arrays = new NativeBuffer(5 * Long.BYTES)) {
      arrays.write(0, new long[] {buffer.address(), bytes, TAG, region, NULL}, 0, 5);
      long at = arrays.address();
      return version >= 10
          ? get("irecv", comm, 1, at, at + 8, at + 16, at + 24, at + 32, out)
          : get("irecv", comm, 1, at, at + 8, at + 16, at + 24, out);
    }
  }

  /** Whether the request is done. If so, {@link #testedBytes} has its size. */
  boolean test(long request) throws IOException {
    return get("test", request, out, secondOut) != 0;
  }

  int testedBytes() {
    return secondOut.getInt(0);
  }

  private long get(String function, Object... arguments) throws IOException {
    out.setLong(0, 0);
    secondOut.setLong(0, 0);
    call(function, arguments);
    return out.getLong(0);
  }

  void call(String function, Object... arguments) throws IOException {
    // Read on each call: some plugins fill their table during init.
    long address = table.getLong((long) SLOTS.indexOf(function) * Long.BYTES);
    if (address == NULL) {
      throw new IOException(
          "the plugin's " + symbol(version) + " has no " + function + " function");
    }
    int result = NativeFunction.at(address).call(arguments);
    String warning = log.takeWarning();
    if (result != 0) {
      throw new IOException(
          "the plugin's "
              + function
              + " returned "
              + result
              + (result > 0 && result < RESULTS.size() ? " (" + RESULTS.get(result) + ")" : "")
              + (warning.isEmpty() ? "" : ": " + warning));
    }
  }
}
