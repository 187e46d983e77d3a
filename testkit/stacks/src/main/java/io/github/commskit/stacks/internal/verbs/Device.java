package io.github.commskit.stacks.internal.verbs;

import com.sun.jna.Pointer;
import io.github.commskit.stacks.internal.library.NativeBuffer;
import java.io.IOException;
import java.net.InetAddress;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** The open RoCE port that has this rank's IP address. */
final class Device {
  static final int GID_BYTES = 16;

  // struct ibv_gid_entry
  private static final int ENTRY_BYTES = 32;
  private static final int ENTRY_INDEX = 16;
  private static final int ENTRY_PORT = 20;
  private static final int ENTRY_TYPE = 24;
  private static final int ROCE_V2 = 2;
  private static final long MAX_ENTRIES = 1024;

  // struct ibv_port_attr
  private static final int PORT_BYTES = 64;
  private static final int PORT_ACTIVE_MTU = 8;

  final Ibverbs verbs;
  final long context;
  final int port;
  final int gidIndex;
  final byte[] gid;

  /** As {@code enum ibv_mtu}. */
  final int mtu;

  private Device(Ibverbs verbs, long context, Pointer entry) throws IOException {
    this.verbs = verbs;
    this.context = context;
    port = entry.getInt(ENTRY_PORT);
    gidIndex = entry.getInt(ENTRY_INDEX);
    gid = entry.getByteArray(0, GID_BYTES);
    try (NativeBuffer attributes = new NativeBuffer(PORT_BYTES)) {
      verbs.run("ibv_query_port", context, port, attributes);
      mtu = attributes.getInt(PORT_ACTIVE_MTU);
    }
  }

  static Device open(InetAddress address) throws IOException {
    Ibverbs verbs = new Ibverbs();
    try (NativeBuffer count = new NativeBuffer(Integer.BYTES)) {
      long list = verbs.function("ibv_get_device_list").callLong(count);
      try {
        for (int i = 0; i < count.getInt(0); i++) {
          Device device = tryOpen(verbs, new Pointer(list).getLong(8L * i), gidOf(address));
          if (device != null) {
            return device;
          }
        }
      } finally {
        if (list != 0) {
          verbs.function("ibv_free_device_list").call(list);
        }
      }
      throw new IOException(
          count.getInt(0) == 0
              ? "there is no RDMA device"
              : "no RDMA device has a RoCE v2 address " + address.getHostAddress());
    }
  }

  private static @Nullable Device tryOpen(Ibverbs verbs, long listed, byte[] gid)
      throws IOException {
    long context = verbs.create("ibv_open_device", listed);
    Device device = null;
    try (NativeBuffer table = new NativeBuffer(MAX_ENTRIES * ENTRY_BYTES)) {
      long entries =
          verbs
              .function("_ibv_query_gid_table")
              .callLong(context, table, MAX_ENTRIES, 0, (long) ENTRY_BYTES);
      verbs.check("ibv_query_gid_table", (int) Math.min(entries, 0));
      for (int i = 0; i < entries && device == null; i++) {
        Pointer entry = table.share((long) i * ENTRY_BYTES);
        if (entry.getInt(ENTRY_TYPE) == ROCE_V2
            && Arrays.equals(entry.getByteArray(0, GID_BYTES), gid)) {
          device = new Device(verbs, context, entry);
        }
      }
      return device;
    } finally {
      if (device == null) {
        verbs.run("ibv_close_device", context);
      }
    }
  }

  /** An IPv6 address is its own GID, and an IPv4 one is mapped into IPv6. */
  private static byte[] gidOf(InetAddress address) {
    byte[] ip = address.getAddress();
    byte[] gid = new byte[GID_BYTES];
    gid[10] = (byte) 0xff;
    gid[11] = (byte) 0xff;
    System.arraycopy(ip, 0, gid, GID_BYTES - ip.length, ip.length);
    return gid;
  }
}
