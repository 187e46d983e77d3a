package io.github.commskit.stacks.internal.nccl;

import io.github.commskit.rank.Capability;
import io.github.commskit.rank.RankStack;
import io.github.commskit.stacks.internal.library.LibraryFile;
import io.github.commskit.stacks.internal.library.MachineCode;
import io.github.commskit.stacks.internal.library.NativeHost;
import io.github.commskit.stacks.internal.library.SystemLibraries;
import io.github.commskit.stacks.internal.netplugin.PluginLog;
import io.github.commskit.stacks.internal.netplugin.PluginTable;
import io.github.commskit.stacks.internal.netplugin.PluginTransport;
import io.github.commskit.wire.nccl.SocketMagic;
import java.io.IOException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;

/**
 * NCCL's socket and InfiniBand transports. Each is a local symbol that holds a table of the net
 * plugin ABI, so they need the symbol table and no debug information.
 */
final class BuiltInTransports {
  private static final String SOCKET = "socket";
  private static final String IB = "ib";
  private static final String SOCKET_TABLE = "ncclNetSocket";
  private static final String IB_TABLE = "ncclNetIb";
  private static final String GET_DEVICE = "cudaGetDevice";
  private static final String ABI = "abi";
  private static final String READS_COOKIE = "cookie";

  /** {@code *device = 0; return cudaSuccess;} */
  private static final String DEVICE_ZERO_CODE = "c70700000000" + "31c0c3";

  /** Each symbol's distance from the anchor, and the two facts above. */
  private final Map<String, Long> values;

  private BuiltInTransports(Map<String, Long> values) {
    this.values = values;
  }

  /** Throws, with a clause that says what is lacking, if they cannot run. */
  static BuiltInTransports of(LibraryFile file, Map<String, String> environment)
      throws IOException {
    LibraryCache cache =
        new LibraryCache(environment, file, "transports", "v" + PluginTable.NEWEST);
    Optional<Map<String, Long>> known = cache.load();
    return new BuiltInTransports(known.isPresent() ? known.get() : cache.store(read(file)));
  }

  private static Map<String, Long> read(LibraryFile file) throws IOException {
    Set<String> wanted =
        new HashSet<>(Set.of(Internals.ANCHOR, SOCKET_TABLE, IB_TABLE, GET_DEVICE));
    for (int abi = PluginTable.OLDEST; abi <= PluginTable.NEWEST; abi++) {
      wanted.add(getPropertiesOf(abi));
    }
    Map<String, Long> symbols = file.symbols(wanted);
    Long anchor = symbols.get(Internals.ANCHOR);
    if (anchor == null) {
      throw new IOException("the library is stripped of its symbol table");
    }
    Map<String, Long> values = new HashMap<>();
    for (Map.Entry<String, Long> symbol : symbols.entrySet()) {
      values.put(symbol.getKey(), symbol.getValue() - anchor);
    }
    for (int abi = PluginTable.OLDEST; abi <= PluginTable.NEWEST; abi++) {
      if (symbols.containsKey(getPropertiesOf(abi))) {
        values.put(ABI, (long) abi);
      }
    }
    if (!values.keySet().containsAll(Set.of(ABI, SOCKET_TABLE, IB_TABLE))) {
      throw new IOException(
          "the library has no tables of ABI v" + PluginTable.OLDEST + " to v" + PluginTable.NEWEST);
    }
    values.put(READS_COOKIE, file.hasString(SocketMagic.VARIABLE) ? 1L : 0L);
    return values;
  }

  /**
   * Tables of different versions can have one size, but this mangled name has the version in it.
   */
  private static String getPropertiesOf(int abi) {
    String properties = "ncclNetProperties_v" + abi + "_t";
    return "_Z26ncclNetSocketGetPropertiesiP" + properties.length() + properties;
  }

  private static List<String> names() {
    return MachineCode.isSupported() ? List.of(SOCKET, IB) : List.of(IB);
  }

  /** A sentence for the stack's note. */
  String description() {
    return "The transports are NCCL's own, through ABI v"
        + get(ABI)
        + (MachineCode.isSupported()
            ? "; for `socket`, cudaGetDevice is replaced in memory by one that gives device 0."
            : "; `socket` runs only on x86-64.");
  }

  RankStack listIn(RankStack stack) {
    boolean verbs = SystemLibraries.isInstalled("libibverbs.so.1");
    return stack.withTransportNames(names(), List.of(IB), verbs ? List.of() : List.of(IB));
  }

  /** Gives the stack one of them. Nothing of it runs before the first request. */
  RankStack addTo(RankStack stack, String name, Nccl nccl, NativeHost host) throws IOException {
    if (!names().contains(name)) {
      throw new IOException(
          "COMMS_TRANSPORT=" + name + " is not one of " + String.join(", ", names()));
    }
    boolean ib = name.equals(IB);
    if (!ib) {
      // It fails each connect and accept if CUDA has no device. The runtime is usually linked
      // statically, where a preload cannot replace it.
      long getDevice =
          values.containsKey(GET_DEVICE)
              ? nccl.anchorAddress() + get(GET_DEVICE)
              : nccl.address(GET_DEVICE);
      MachineCode.write(host.libc(), getDevice, DEVICE_ZERO_CODE);
    }
    PluginLog log = new PluginLog(host.libc(), false);
    log.takeWarningsFrom(nccl.lastWarningBuffer());
    long table = nccl.anchorAddress() + get(ib ? IB_TABLE : SOCKET_TABLE);
    PluginTable plugin =
        new PluginTable(
            table, (int) get(ABI), ib ? "ncclNetIb's" : "ncclNetSocket's", log, host.calls());
    RankStack offering =
        listIn(stack).withDetail("transport-wire", "nccl").withCapabilities(Capability.PEER_LOSS);
    if (get(READS_COOKIE) != 0) {
      offering = offering.withCapabilities(Capability.COOKIE);
    }
    return PluginTransport.addTo(offering, plugin, false, true);
  }

  private long get(String key) {
    return Objects.requireNonNull(values.get(key), key);
  }
}
