package io.github.commskit.stacks.internal.nccl;

import io.github.commskit.stacks.internal.library.Libc;
import io.github.commskit.stacks.internal.library.LibraryFile;
import io.github.commskit.stacks.internal.library.NativeBuffer;
import io.github.commskit.stacks.internal.library.SharedLibrary;
import io.github.commskit.wire.nccl.UniqueId;
import java.io.IOException;
import java.util.Set;

/** A loaded libnccl, through its public API. */
final class Nccl {
  private static final String GET_UNIQUE_ID = "ncclGetUniqueId";
  private static final String GET_ERROR_STRING = "ncclGetErrorString";

  private final SharedLibrary library;
  private final int versionCode;

  Nccl(LibraryFile file, Libc libc) throws IOException {
    // NCCL gives the cause of an error only in its log.
    libc.defaultVariable("NCCL_DEBUG", "WARN");
    library = file.load();
    try (NativeBuffer version = new NativeBuffer(Integer.BYTES)) {
      check(Internals.ANCHOR, library.function(Internals.ANCHOR).call(version));
      versionCode = version.getInt(0);
    }
  }

  static void requireExports(LibraryFile file) throws IOException {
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

  /** Starts a root, unless {@code NCCL_COMM_ID} is set. */
  byte[] uniqueId() throws IOException {
    try (NativeBuffer id = new NativeBuffer(UniqueId.BYTES)) {
      check(GET_UNIQUE_ID, library.function(GET_UNIQUE_ID).call(id));
      return id.bytes();
    }
  }

  void check(String call, int result) throws IOException {
    if (result != 0) {
      String meaning = library.function(GET_ERROR_STRING).callString(result);
      throw new IOException(call + " returned " + result + ": " + meaning);
    }
  }
}
