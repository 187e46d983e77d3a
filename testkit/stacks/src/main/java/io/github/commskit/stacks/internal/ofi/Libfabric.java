package io.github.commskit.stacks.internal.ofi;

import static io.github.commskit.stacks.internal.library.NativeFunction.NULL;

import com.sun.jna.Pointer;
import io.github.commskit.stacks.internal.library.Libc;
import io.github.commskit.stacks.internal.library.NativeBuffer;
import io.github.commskit.stacks.internal.library.NativeFunction;
import io.github.commskit.stacks.internal.library.SharedLibrary;
import io.github.commskit.wire.protocol.LineSplitter;
import java.io.IOException;
import java.net.InetAddress;

/** The loaded library, and its description of one provider at this rank's address. */
final class Libfabric {
  static final String SONAME = "libfabric.so.1";
  static final String TCP = "tcp";
  static final String VERBS = "verbs;ofi_rxm";

  private static final int API_VERSION = 1 << 16 | 9;
  private static final long TAGGED = 0x8;
  private static final long SOURCE = 1L << 57;
  private static final long CONTEXT_MODES = 1L << 59 | 1L << 52;
  private static final int RELIABLE_DATAGRAM = 3;
  private static final long SEND_AFTER_SEND = 1 << 8;

  /** Virtual addresses, allocated memory and the provider's keys. */
  private static final int REGISTRATION_MODES = 1 << 4 | 1 << 5 | 1 << 6;

  /**
   * The caller registers its buffers. Left to itself, ofi_rxm loses the region of a large send that
   * is open when its endpoint closes.
   */
  private static final int LOCAL_REGISTRATION = 1 << 2;

  private static final String[][] DEFAULTS = {
    // A library that Debian's build links would take SIGSEGV away from the JVM.
    {"IPATH_NO_BACKTRACE", "1"},
    // The default makes ofi_rxm ask for a larger completion queue than Soft-RoCE has.
    {"FI_UNIVERSE_SIZE", "16"},
    // The cache keeps memory regions after close, and patches the allocator under the JVM.
    {"FI_MR_CACHE_MAX_COUNT", "0"},
    {"FI_MR_CACHE_MONITOR", "disabled"},
    // Buffers are pinned by the thousand; the default size exceeds the usual limit on that.
    {"FI_OFI_RXM_BUFFER_SIZE", "1024"},
    {"FI_OFI_RXM_MSG_RX_SIZE", "32"},
    {"FI_OFI_RXM_MSG_TX_SIZE", "32"},
    {"FI_OFI_RXM_CM_PROGRESS_INTERVAL", "0"},
  };

  final Libc libc;
  final String provider;

  private final SharedLibrary library;
  private final long info;

  Libfabric(String provider, InetAddress address) throws IOException {
    this.provider = provider;
    libc = Libc.open();
    for (String[] variable : DEFAULTS) {
      libc.defaultVariable(variable[0], variable[1]);
    }
    if (provider.equals(TCP)) {
      // Closing in the middle of ofi_rxm's protocol for large messages fails, or aborts the
      // process.
      libc.defaultVariable("FI_OFI_RXM_EAGER_LIMIT", String.valueOf(LineSplitter.MAX_DATA_BYTES));
    }
    libc.setVariable("FI_PROVIDER", provider.replace(";", ","));
    library = SharedLibrary.open(SONAME);
    long hints = library.function("fi_dupinfo").callLong(NULL);
    try (NativeBuffer found = new NativeBuffer(Long.BYTES)) {
      describeNeeds(new Pointer(hints), libc.function("strdup").callLong(provider));
      String host = address.getHostAddress();
      check(
          "finding the provider " + provider + " at " + host,
          library.function("fi_getinfo").call(API_VERSION, host, NULL, SOURCE, hints, found));
      info = found.getLong(0);
    } finally {
      library.function("fi_freeinfo").call(hints);
    }
  }

  private void describeNeeds(Pointer hints, long providerName) {
    hints.setLong(8, TAGGED); // caps
    hints.setLong(16, CONTEXT_MODES); // mode
    hints.getPointer(72).setLong(24, SEND_AFTER_SEND); // tx_attr->msg_order
    hints.getPointer(80).setLong(24, SEND_AFTER_SEND); // rx_attr->msg_order
    hints.getPointer(88).setInt(0, RELIABLE_DATAGRAM); // ep_attr->type
    int local = provider.equals(VERBS) ? LOCAL_REGISTRATION : 0;
    hints.getPointer(96).setInt(36, REGISTRATION_MODES | local); // domain_attr->mr_mode
    hints.getPointer(104).setLong(16, providerName); // fabric_attr->prov_name
  }

  /** The {@code struct fi_info}. */
  long info() {
    return info;
  }

  boolean needsRegistration() {
    return (new Pointer(info).getPointer(96).getInt(36) & LOCAL_REGISTRATION) != 0;
  }

  int openFabric(NativeBuffer opened) throws IOException {
    long attributes = new Pointer(info).getLong(104);
    return library.function("fi_fabric").call(attributes, opened, NULL);
  }

  /** Most of the API is inline: it calls a slot of a table that the object points to. */
  static NativeFunction method(long object, int table, int slot) {
    return NativeFunction.inTable(new Pointer(object).getLong(table), slot);
  }

  void check(String action, long result) throws IOException {
    if (result < 0) {
      throw new IOException(action + " failed: " + describe((int) -result));
    }
  }

  String describe(int error) throws IOException {
    return library.function("fi_strerror").callString(error);
  }
}
