package io.github.commskit.wire.ras;

import io.github.commskit.wire.nccl.RankRecord;
import java.net.InetSocketAddress;

/** One process of the RAS network. The devices are bit masks. */
public record PeerRecord(
    InetSocketAddress address,
    int pid,
    long cudaDevices,
    long nvmlDevices,
    long hostHash,
    long pidHash) {
  static final int BYTES = 64;

  public static PeerRecord of(RankRecord.Monitor rank) {
    return new PeerRecord(
        rank.address(),
        rank.pid(),
        1L << rank.cudaDevice(),
        1L << rank.nvmlDevice(),
        rank.hostHash(),
        rank.pidHash());
  }

  /** The same process, with the devices of both records. */
  public PeerRecord merge(PeerRecord other) {
    return new PeerRecord(
        address,
        pid,
        cudaDevices | other.cudaDevices,
        nvmlDevices | other.nvmlDevices,
        hostHash,
        pidHash);
  }
}
