package io.github.commskit.wire.ras;

import io.github.commskit.wire.nccl.Frames;
import io.github.commskit.wire.nccl.WireFormatException;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.SortedSet;
import java.util.TreeSet;

/** Names a communicator in RAS. The last two hashes come from its first rank. */
public record CommunicatorId(long hash, long hostHash, long pidHash)
    implements Comparable<CommunicatorId> {
  private static final int BYTES = 24;

  /** The data of a communicator query: those whose missing ranks the asker knows by itself. */
  public static byte[] encodeAll(SortedSet<CommunicatorId> ids) {
    ByteBuffer data = Frames.allocate(8 + ids.size() * BYTES).putInt(ids.size()).putInt(0);
    for (CommunicatorId id : ids) {
      id.put(data);
    }
    return data.array();
  }

  public static SortedSet<CommunicatorId> decodeAll(byte[] bytes) throws WireFormatException {
    try {
      ByteBuffer data = Frames.wrap(bytes);
      int count = RasCodec.getCount(data);
      data.getInt();
      SortedSet<CommunicatorId> ids = new TreeSet<>();
      for (int i = 0; i < count; i++) {
        ids.add(get(data));
      }
      return ids;
    } catch (BufferUnderflowException e) {
      throw new WireFormatException("a communicator query is cut short");
    }
  }

  ByteBuffer put(ByteBuffer data) {
    return data.putLong(hash).putLong(hostHash).putLong(pidHash);
  }

  static CommunicatorId get(ByteBuffer data) {
    return new CommunicatorId(data.getLong(), data.getLong(), data.getLong());
  }

  @Override
  public int compareTo(CommunicatorId other) {
    return Arrays.compareUnsigned(
        new long[] {hash, hostHash, pidHash},
        new long[] {other.hash, other.hostHash, other.pidHash});
  }
}
