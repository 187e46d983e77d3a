package io.github.commskit.stacks.internal.nccl;

import io.github.commskit.stacks.internal.library.CallMonitor;
import io.github.commskit.stacks.internal.library.LibraryFile;
import io.github.commskit.stacks.internal.library.NativeBuffer;
import io.github.commskit.stacks.internal.library.NativeFunction;
import io.github.commskit.stacks.internal.library.NativeHost;
import io.github.commskit.stacks.internal.library.SharedLibrary;
import io.github.commskit.wire.nccl.UniqueId;
import java.io.IOException;
import java.util.Set;

/** A loaded libnccl, through its public API. */
final class Nccl {
  private static final String GET_UNIQUE_ID = "ncclGetUniqueId";
  private static final String GET_ERROR_STRING = "ncclGetErrorString";

  private final SharedLibrary library;
  private final CallMonitor calls;
  private final int versionCode;

  Nccl(LibraryFile file, NativeHost host) throws IOException {
    // NCCL gives the cause of an error only in its log.
    host.libc().defaultVariable("NCCL_DEBUG", "WARN");
    calls = host.calls();
    library = calls.load(file);
    try (NativeBuffer version = new NativeBuffer(Integer.BYTES)) {
      call(Internals.ANCHOR, library.function(Internals.ANCHOR), version);
      versionCode = version.getInt(0);
    }
  }

  static void requireExports(LibraryFile file) throws IOException {
    // RCCL has NCCL's exports and version codes, but another check-in.
    for (String dependency : file.dependencies()) {
      if (dependency.startsWith("libamdhip64.")) {
        throw file.problem("is RCCL, not NCCL: it links " + dependency + "; set comms.stack=rccl");
      }
    }
    Set<String> api = Set.of(Internals.ANCHOR, GET_UNIQUE_ID, GET_ERROR_STRING);
    if (file.exported(api).size() < api.size()) {
      throw file.problem(
          "exports no known table of functions: it lacks NCCL's ncclGetVersion, ncclGetUniqueId or"
              + " ncclGetErrorString; for a net plugin use comms.stack=net-plugin");
    }
  }

  int versionCode() {
    return versionCode;
  }

  String version() {
    // Up to 2.8 the code has one digit for the minor version.
    int perMajor = versionCode < 10_000 ? 1000 : 10_000;
    return versionCode / perMajor + "." + versionCode % perMajor / 100 + "." + versionCode % 100;
  }

  long anchorAddress() throws IOException {
    return library.address(Internals.ANCHOR);
  }

  /** Also finds what the library's dependencies export. */
  long address(String symbol) throws IOException {
    return library.address(symbol);
  }

  /** The static buffer to which NCCL copies each warning. */
  long lastWarningBuffer() throws IOException {
    return library.function("ncclGetLastError").callLong(NativeFunction.NULL);
  }

  /** Starts a root, unless {@code NCCL_COMM_ID} is set. */
  byte[] uniqueId() throws IOException {
    try (NativeBuffer id = new NativeBuffer(UniqueId.BYTES)) {
      call(GET_UNIQUE_ID, library.function(GET_UNIQUE_ID), id);
      return id.bytes();
    }
  }

  void call(String call, NativeFunction function, Object... arguments) throws IOException {
    int result = calls.call("NCCL's " + call, function, arguments);
    if (result != 0) {
      String meaning = library.function(GET_ERROR_STRING).callString(result);
      throw new IOException(call + " returned " + result + ": " + meaning);
    }
  }
}
