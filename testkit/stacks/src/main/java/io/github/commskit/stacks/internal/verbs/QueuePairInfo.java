package io.github.commskit.stacks.internal.verbs;

import io.github.commskit.wire.nccl.Frames;
import io.github.commskit.wire.nccl.WireFormatException;
import java.nio.ByteBuffer;

/** What each side tells the other about its queue pair, as one frame after the hello. */
final class QueuePairInfo {
  static final int BYTES = 4 * Integer.BYTES + Long.BYTES + Device.GID_BYTES;

  private static final int NUMBER_LIMIT = 1 << 24;
  private static final int LARGEST_MTU = 5;

  final int queuePair;
  final int firstPacket;
  final int mtu;
  final int key;
  final long address;
  final byte[] gid;

  QueuePairInfo(int queuePair, int firstPacket, int mtu, int key, long address, byte[] gid) {
    this.queuePair = queuePair;
    this.firstPacket = firstPacket;
    this.mtu = mtu;
    this.key = key;
    this.address = address;
    this.gid = gid.clone();
  }

  byte[] encode() {
    byte[] bytes = new byte[BYTES];
    ByteBuffer frame = Frames.wrap(bytes);
    frame.putInt(queuePair).putInt(firstPacket).putInt(mtu).putInt(key);
    frame.putLong(address).put(gid);
    return bytes;
  }

  static QueuePairInfo decode(byte[] bytes) throws WireFormatException {
    ByteBuffer frame = Frames.wrap(bytes);
    require("length", bytes.length, BYTES, BYTES);
    int queuePair = require("queue pair number", frame.getInt(), 1, NUMBER_LIMIT - 1);
    int firstPacket = require("packet number", frame.getInt(), 0, NUMBER_LIMIT - 1);
    int mtu = require("MTU code", frame.getInt(), 1, LARGEST_MTU);
    int key = frame.getInt();
    long address = frame.getLong();
    byte[] gid = new byte[Device.GID_BYTES];
    frame.get(gid);
    return new QueuePairInfo(queuePair, firstPacket, mtu, key, address, gid);
  }

  private static int require(String name, int value, int least, int most)
      throws WireFormatException {
    if (value < least || value > most) {
      throw new WireFormatException(
          "the peer's queue pair details have a bad " + name + ": " + value);
    }
    return value;
  }
}
