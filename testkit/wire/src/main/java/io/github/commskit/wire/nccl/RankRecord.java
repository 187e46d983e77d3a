package io.github.commskit.wire.nccl;

import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Optional;

/**
 * A rank's slice of the first allGather on a new ring, from NCCL 2.23 on.
 *
 * @param messages where the rank takes tagged messages
 * @param monitor its part in the RAS network, if it has one
 */
public record RankRecord(
    InetSocketAddress messages, InetSocketAddress proxy, Optional<Monitor> monitor) {
  private static final int MONITOR_OFFSET = 64;
  private static final int LONGEST_BYTES = 120;

  /** A process as RAS knows it. The hashes are 0 before 2.26. */
  public record Monitor(
      InetSocketAddress address,
      int pid,
      int cudaDevice,
      int nvmlDevice,
      long hostHash,
      long pidHash) {}

  public byte[] encode(WireProfile profile) {
    ByteBuffer bytes =
        Frames.allocate(LONGEST_BYTES).put(Addresses.encode(messages)).put(Addresses.encode(proxy));
    if (monitor.isPresent()) {
      Monitor own = monitor.get();
      bytes.position(MONITOR_OFFSET).put(Addresses.encode(own.address())).putInt(own.pid());
      bytes
          .putInt(own.cudaDevice())
          .putInt(own.nvmlDevice())
          .putLong(own.hostHash())
          .putLong(own.pidHash());
    }
    return Arrays.copyOf(bytes.array(), profile.firstExchangeBytes());
  }

  /** Reads one rank's record out of the allGather's result. */
  public static RankRecord decode(WireProfile profile, byte[] all, int rank)
      throws WireFormatException {
    if (all.length / profile.firstExchangeBytes() <= rank) {
      throw new WireFormatException(all.length + " bytes hold no record of rank " + rank);
    }
    byte[] bytes = new byte[LONGEST_BYTES];
    System.arraycopy(
        all, rank * profile.firstExchangeBytes(), bytes, 0, profile.firstExchangeBytes());
    ByteBuffer fields = Frames.wrap(bytes).position(MONITOR_OFFSET + Addresses.BYTES);
    Optional<Monitor> monitor = Optional.empty();
    if (fields.getShort(MONITOR_OFFSET) != 0) {
      monitor =
          Optional.of(
              new Monitor(
                  Addresses.decode(bytes, MONITOR_OFFSET),
                  fields.getInt(),
                  fields.getInt(),
                  fields.getInt(),
                  fields.getLong(),
                  fields.getLong()));
    }
    return new RankRecord(
        Addresses.decode(bytes, 0), Addresses.decode(bytes, Addresses.BYTES), monitor);
  }
}
