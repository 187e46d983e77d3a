package io.github.commskit.wire.ras;

import java.net.InetSocketAddress;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * What some peers know of one communicator.
 *
 * @param members the ranks that have answered, in order
 * @param absent where the other ranks live, in order, as far as that is known
 */
public record CommunicatorReport(
    CommunicatorId id, int size, List<Member> members, List<Absent> absent) {
  /** NCCL counts broadcasts, reduces, allGathers, reduce-scatters and allReduces, in that order. */
  public static final int OPERATION_KINDS = 5;

  /**
   * A rank that has answered.
   *
   * @param status NCCL's bit field; 0 for a rank that runs with no error
   */
  public record Member(
      int rank,
      InetSocketAddress peer,
      List<Long> operations,
      int status,
      int cudaDevice,
      int nvmlDevice) {
    public int initState() {
      return status & 15;
    }

    public int asyncError() {
      return (status >> 4) & 15;
    }

    public boolean isFinalized() {
      return (status & 0x100) != 0;
    }

    public boolean isDestroyed() {
      return (status & 0x200) != 0;
    }

    public boolean isAborted() {
      return (status & 0x400) != 0;
    }
  }

  /** A rank that has not answered. */
  public record Absent(int rank, InetSocketAddress peer, int cudaDevice, int nvmlDevice) {}

  /** Joins two reports on the same communicator. */
  public CommunicatorReport merge(CommunicatorReport other) {
    Map<Integer, Member> allMembers = new TreeMap<>();
    Map<Integer, Absent> allAbsent = new TreeMap<>();
    for (CommunicatorReport report : List.of(other, this)) {
      for (Member member : report.members) {
        allMembers.put(member.rank(), member);
      }
      for (Absent rank : report.absent) {
        allAbsent.put(rank.rank(), rank);
      }
    }
    allAbsent.keySet().removeAll(allMembers.keySet());
    return new CommunicatorReport(
        id, size, List.copyOf(allMembers.values()), List.copyOf(allAbsent.values()));
  }

  public CommunicatorReport withoutAbsent() {
    return new CommunicatorReport(id, size, members, List.of());
  }
}
