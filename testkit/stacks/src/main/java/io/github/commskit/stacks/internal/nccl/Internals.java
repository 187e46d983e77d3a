package io.github.commskit.stacks.internal.nccl;

import io.github.commskit.stacks.internal.library.LibraryFile;
import java.io.IOException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Where one build of NCCL keeps the functions and struct fields that a whole rank needs. */
final class Internals {
  /** An exported function, whose address gives away where the library was loaded. */
  static final String ANCHOR = "ncclGetVersion";

  /**
   * The functions, by mangled name: it spells out the parameters, so one whose signature has
   * changed counts as missing and is never called wrongly.
   */
  enum Entry {
    INIT_ENVIRONMENT(false, "_Z11ncclInitEnvv"),
    NET_INIT(true, "_Z16bootstrapNetInitv"),
    CREATE_ROOT(true, "_Z19bootstrapCreateRootP19ncclBootstrapHandleb"),
    INIT_ONE_ROOT(false, "_Z13bootstrapInitP19ncclBootstrapHandleP8ncclComm"),
    INIT_MANY_ROOTS(false, "_Z13bootstrapInitiPvP8ncclComm", "_Z13bootstrapInitiPvP8ncclCommS1_"),
    ALL_GATHER(true, "_Z18bootstrapAllGatherPvS_i"),
    BARRIER(false, "_Z16bootstrapBarrierPviii"),
    GROUP_ALL_GATHER(true, "_Z27bootstrapIntraNodeAllGatherPvPiiiS_i"),
    GROUP_BARRIER(true, "_Z25bootstrapIntraNodeBarrierPvPiiii"),
    SEND(true, "_Z13bootstrapSendPviiS_i"),
    RECV(true, "_Z13bootstrapRecvPviiS_i"),
    CLOSE(true, "_Z14bootstrapClosePv"),
    SOCKET_CLOSE(true, "_Z15ncclSocketCloseP10ncclSocketb", "_Z15ncclSocketCloseP10ncclSocket"),
    IPC_SOCKET_CLOSE(true, "_Z18ncclIpcSocketCloseP13ncclIpcSocket"),
    PROXY_DESTROY(false, "_Z16ncclProxyDestroyP8ncclComm"),
    RAS_FINISH(false, "_Z15ncclRasCommFiniPK8ncclComm");

    private final boolean required;
    private final String symbols;

    Entry(boolean required, String... symbols) {
      this.required = required;
      this.symbols = String.join(" ", symbols);
    }

    /** The plain name, which follows {@code _Z} and its own length in two digits. */
    String function() {
      return symbols.substring(4, 4 + Integer.parseInt(symbols.substring(2, 4)));
    }

    private List<String> symbols() {
      return List.of(symbols.split(" "));
    }
  }

  /** The sizes and offsets, each with the expression that makes gdb print it. */
  enum Layout {
    COMM_BYTES("ncclComm", ""),
    SHARED_RESOURCES_BYTES("ncclSharedResources", ""),
    PEER_INFO_BYTES("ncclPeerInfo", ""),
    RANK("ncclComm", "rank"),
    SIZE("ncclComm", "nRanks"),
    HASH("ncclComm", "commHash"),
    ABORT_FLAG("ncclComm", "abortFlag"),
    SHARED_RESOURCES("ncclComm", "sharedRes"),
    PEER_INFO("ncclComm", "peerInfo"),
    PEER_INFO_VALID("ncclComm", "peerInfoValid"),
    BOOTSTRAP("ncclComm", "bootstrap"),
    PROXY("ncclComm", "proxyState"),
    PROXY_LISTENER("ncclProxyState", "listenSock"),
    PROXY_REFERENCES("ncclProxyState", "refCount"),
    PROXY_IPC_SOCKET("ncclProxyState", "ipcSock");

    private final String struct;
    private final String field;

    Layout(String struct, String field) {
      this.struct = struct;
      this.field = field;
    }

    String expression() {
      return field.isEmpty()
          ? "sizeof(struct " + struct + ")"
          : "&((struct " + struct + " *) 0)->" + field;
    }
  }

  private final Map<String, Long> values;

  private Internals(Map<String, Long> values) {
    this.values = Map.copyOf(values);
  }

  /** Throws, with a clause that says what is lacking, if the build does not tell enough. */
  static Internals of(LibraryFile file, Map<String, String> environment) throws IOException {
    String question = List.of(Entry.values()).toString() + List.of(Layout.values());
    LibraryCache cache = new LibraryCache(environment, file, "layout", question);
    Optional<Map<String, Long>> known = cache.load();
    return new Internals(known.isPresent() ? known.get() : cache.store(read(file)));
  }

  private static Map<String, Long> read(LibraryFile file) throws IOException {
    Map<String, Long> values = readEntries(file);
    values.putAll(Gdb.readLayout(file.path()));
    for (Layout layout : Layout.values()) {
      if (layout != Layout.PEER_INFO_VALID
          && layout != Layout.PROXY_REFERENCES
          && !values.containsKey(layout.name())) {
        throw new IOException("the library has no debug information for " + layout.expression());
      }
    }
    return values;
  }

  /** Returns each function's distance from the anchor. */
  private static Map<String, Long> readEntries(LibraryFile file) throws IOException {
    Set<String> wanted = new HashSet<>(Set.of(ANCHOR));
    for (Entry entry : Entry.values()) {
      wanted.addAll(entry.symbols());
    }
    Map<String, Long> symbols = file.symbols(wanted);
    Long anchor = symbols.get(ANCHOR);
    if (anchor == null) {
      throw new IOException("the library is stripped of its symbol table");
    }
    Map<String, Long> values = new HashMap<>();
    for (Entry entry : Entry.values()) {
      for (String symbol : entry.symbols()) {
        Long offset = symbols.get(symbol);
        if (offset != null) {
          values.put(entry.name(), offset - anchor);
        }
      }
      if (entry.required && !values.containsKey(entry.name())) {
        throw new IOException("the library has no " + entry.function() + " with a known signature");
      }
    }
    if (!values.containsKey(Entry.INIT_ONE_ROOT.name())
        && !values.containsKey(Entry.INIT_MANY_ROOTS.name())) {
      throw new IOException("the library has no bootstrapInit with a known signature");
    }
    return values;
  }

  boolean has(Enum<?> item) {
    return values.containsKey(item.name());
  }

  long get(Enum<?> item) {
    Long value = values.get(item.name());
    if (value == null) {
      throw new IllegalStateException("this build of NCCL has no " + item);
    }
    return value;
  }
}
