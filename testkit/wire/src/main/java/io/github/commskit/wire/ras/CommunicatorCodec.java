package io.github.commskit.wire.ras;

import io.github.commskit.wire.nccl.Addresses;
import io.github.commskit.wire.nccl.Frames;
import io.github.commskit.wire.nccl.WireFormatException;
import io.github.commskit.wire.ras.CommunicatorReport.Absent;
import io.github.commskit.wire.ras.CommunicatorReport.Member;
import java.net.InetSocketAddress;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/**
 * The data of the reply to a communicator query. It names processes by their place in the reply.
 */
public final class CommunicatorCodec {
  private static final int HEADER_BYTES = 40;
  private static final int MEMBER_BYTES = 56;
  private static final int ABSENT_BYTES = 40;

  private CommunicatorCodec() {}

  /** The reports must be in the order of their ids. */
  public static byte[] encode(
      Collection<CommunicatorReport> reports, List<InetSocketAddress> peers) {
    Map<InetSocketAddress, Integer> places = new HashMap<>();
    for (int place = 0; place < peers.size(); place++) {
      places.put(peers.get(place), place);
    }
    int bytes = 8;
    for (CommunicatorReport report : reports) {
      bytes +=
          HEADER_BYTES
              + report.members().size() * MEMBER_BYTES
              + report.absent().size() * ABSENT_BYTES;
    }
    ByteBuffer data = Frames.allocate(bytes).putInt(reports.size()).putInt(0);
    for (CommunicatorReport report : reports) {
      report
          .id()
          .put(data)
          .putInt(report.size())
          .putInt(report.members().size())
          .putInt(report.absent().size())
          .putInt(0);
      for (Member member : report.members()) {
        data.putInt(member.rank()).putInt(Objects.requireNonNull(places.get(member.peer())));
        for (long count : member.operations()) {
          data.putLong(count);
        }
        data.putInt(member.status()).putInt(devices(member.cudaDevice(), member.nvmlDevice()));
      }
      for (Absent absent : report.absent()) {
        data.putInt(absent.rank())
            .put(Addresses.encode(absent.peer()))
            .putLong(devices(absent.cudaDevice(), absent.nvmlDevice()));
      }
    }
    return data.array();
  }

  public static List<CommunicatorReport> decode(byte[] bytes, List<InetSocketAddress> peers)
      throws WireFormatException {
    List<CommunicatorReport> reports = new ArrayList<>();
    if (bytes.length == 0) {
      return reports;
    }
    try {
      ByteBuffer data = Frames.wrap(bytes);
      int count = RasCodec.getCount(data);
      data.getInt();
      while (reports.size() < count) {
        reports.add(getReport(data, peers));
      }
      return reports;
    } catch (BufferUnderflowException e) {
      throw new WireFormatException("a communicator report is cut short");
    }
  }

  private static CommunicatorReport getReport(ByteBuffer data, List<InetSocketAddress> peers)
      throws WireFormatException {
    CommunicatorId id = CommunicatorId.get(data);
    int size = data.getInt();
    int memberCount = RasCodec.getCount(data);
    int absentCount = RasCodec.getCount(data);
    data.getInt();
    List<Member> members = new ArrayList<>();
    while (members.size() < memberCount) {
      members.add(getMember(data, peers));
    }
    List<Absent> absent = new ArrayList<>();
    for (int i = 0; i < absentCount; i++) {
      byte[] entry = new byte[ABSENT_BYTES];
      data.get(entry);
      ByteBuffer fields = Frames.wrap(entry);
      // NCCL leaves the address empty when it cannot tell which process has the rank.
      if (fields.getShort(4) != 0) {
        absent.add(new Absent(fields.getInt(0), Addresses.decode(entry, 4), entry[32], entry[33]));
      }
    }
    return new CommunicatorReport(id, size, members, absent);
  }

  private static Member getMember(ByteBuffer data, List<InetSocketAddress> peers)
      throws WireFormatException {
    int rank = data.getInt();
    int place = data.getInt();
    if (place < 0 || place >= peers.size()) {
      throw new WireFormatException(
          "rank " + rank + " belongs to peer " + place + " of " + peers.size());
    }
    List<Long> operations = new ArrayList<>();
    while (operations.size() < CommunicatorReport.OPERATION_KINDS) {
      operations.add(data.getLong());
    }
    int status = data.getInt();
    int devices = data.getInt();
    return new Member(
        rank, peers.get(place), operations, status, (byte) devices, (byte) (devices >> 8));
  }

  private static int devices(int cuda, int nvml) {
    return (cuda & 0xff) | (nvml & 0xff) << 8;
  }
}
