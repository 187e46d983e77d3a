package io.github.commskit.stacks.internal.nccl;

import io.github.commskit.rank.Bootstrap;
import io.github.commskit.rank.Deadline;
import io.github.commskit.stacks.internal.library.Libc;
import io.github.commskit.stacks.internal.library.NativeBuffer;
import io.github.commskit.stacks.internal.nccl.Internals.Entry;
import io.github.commskit.wire.nccl.MessageHeader;
import io.github.commskit.wire.nccl.UniqueId;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A rank on NCCL's own bootstrap functions, called in the order that its communicator set-up has.
 */
final class WholeRank implements Bootstrap {
  private static final String ADDRESS_VARIABLE = "NCCL_COMM_ID";

  private final Nccl nccl;
  private final InternalCalls calls;
  private final Libc libc;
  private @Nullable Communicator comm;

  WholeRank(Nccl nccl, InternalCalls calls, Libc libc) {
    this.nccl = nccl;
    this.calls = calls;
    this.libc = libc;
  }

  @Override
  public byte[] root(int size, Deadline deadline) throws IOException {
    libc.unsetVariable(ADDRESS_VARIABLE);
    return nccl.uniqueId();
  }

  @Override
  public byte[] rootAt(String address, int size, Deadline deadline) throws IOException {
    try (NativeBuffer id = NativeBuffer.of(idAt(address))) {
      int addressIsGiven = 1;
      calls.call(Entry.CREATE_ROOT, id, addressIsGiven);
      return id.bytes();
    }
  }

  private byte[] idAt(String address) throws IOException {
    libc.setVariable(ADDRESS_VARIABLE, address);
    return nccl.uniqueId();
  }

  @Override
  public void join(byte[] id, int rank, int size, Deadline deadline) throws IOException {
    if (id.length != UniqueId.BYTES) {
      throw new IOException("an id has " + UniqueId.BYTES + " bytes, not " + id.length);
    }
    if (comm != null) {
      throw new IOException("this process is in a job already; leave first");
    }
    calls.callIfPresent(Entry.INIT_ENVIRONMENT);
    calls.call(Entry.NET_INIT);
    comm = new Communicator(calls, id, rank, size);
    comm.join(id, deadline);
  }

  @Override
  public void joinAt(String address, int rank, int size, Deadline deadline) throws IOException {
    join(idAt(address), rank, size, deadline);
  }

  @Override
  public byte[] allGather(byte[] slice, Deadline deadline) throws IOException {
    Communicator job = joined();
    try (NativeBuffer all = slices(slice, job.rank, job.size)) {
      job.call(Entry.ALL_GATHER, deadline, all, slice.length);
      return all.bytes();
    }
  }

  @Override
  public byte[] groupAllGather(List<Integer> ranks, byte[] slice, Deadline deadline)
      throws IOException {
    int place = placeIn(ranks);
    try (NativeBuffer members = members(ranks);
        NativeBuffer all = slices(slice, place, ranks.size())) {
      joined()
          .call(Entry.GROUP_ALL_GATHER, deadline, members, place, ranks.size(), all, slice.length);
      return all.bytes();
    }
  }

  @Override
  public void barrier(Deadline deadline) throws IOException {
    Communicator job = joined();
    if (calls.internals.has(Entry.BARRIER)) {
      job.call(Entry.BARRIER, deadline, job.rank, job.size, MessageHeader.BARRIER_TAG);
      return;
    }
    // The linker drops the whole-job barrier from builds that never call it. Its code is this one.
    List<Integer> everyone = new ArrayList<>();
    for (int rank = 0; rank < job.size; rank++) {
      everyone.add(rank);
    }
    groupBarrier(everyone, deadline);
  }

  @Override
  public void groupBarrier(List<Integer> ranks, Deadline deadline) throws IOException {
    int place = placeIn(ranks);
    try (NativeBuffer members = members(ranks)) {
      int tag = MessageHeader.BARRIER_TAG;
      joined().call(Entry.GROUP_BARRIER, deadline, members, place, ranks.size(), tag);
    }
  }

  @Override
  public void send(int peer, int tag, byte[] data, Deadline deadline) throws IOException {
    requireMember(peer);
    try (NativeBuffer message = NativeBuffer.of(data)) {
      joined().call(Entry.SEND, deadline, peer, tag, message, data.length);
    }
  }

  @Override
  public byte[] receive(int peer, int tag, int bytes, Deadline deadline) throws IOException {
    requireMember(peer);
    try (NativeBuffer message = new NativeBuffer(bytes)) {
      joined().call(Entry.RECV, deadline, peer, tag, message, bytes);
      return message.bytes();
    }
  }

  @Override
  public void abort() {
    if (comm != null) {
      comm.abort();
    }
  }

  @Override
  public void leave(Deadline deadline) throws IOException {
    Communicator job = comm;
    comm = null;
    libc.unsetVariable(ADDRESS_VARIABLE);
    if (job != null) {
      job.close();
    }
  }

  private Communicator joined() throws IOException {
    if (comm == null) {
      throw new IOException("this rank has not joined a job");
    }
    return comm;
  }

  /** NCCL trusts its callers with rank numbers, so a bad one must not reach it. */
  private void requireMember(int rank) throws IOException {
    if (rank < 0 || rank >= joined().size) {
      throw new IOException("rank " + rank + " is out of range in a job of " + joined().size);
    }
  }

  private int placeIn(List<Integer> ranks) throws IOException {
    for (int rank : ranks) {
      requireMember(rank);
    }
    if (!ranks.contains(joined().rank)) {
      throw new IOException("rank " + joined().rank + " is not in the group " + ranks);
    }
    return ranks.indexOf(joined().rank);
  }

  private static NativeBuffer members(List<Integer> ranks) {
    NativeBuffer members = new NativeBuffer((long) ranks.size() * Integer.BYTES);
    for (int i = 0; i < ranks.size(); i++) {
      members.setInt((long) i * Integer.BYTES, ranks.get(i));
    }
    return members;
  }

  private static NativeBuffer slices(byte[] own, int place, int count) {
    NativeBuffer all = new NativeBuffer((long) own.length * count);
    all.write((long) own.length * place, own, 0, own.length);
    return all;
  }
}
