package io.github.commskit.stacks.internal.bootstrap;

import io.github.commskit.rank.Bootstrap;
import io.github.commskit.rank.Deadline;
import io.github.commskit.stacks.internal.net.EventLoop;
import io.github.commskit.stacks.internal.net.InterfaceChoice;
import io.github.commskit.stacks.internal.net.KernelRandom;
import io.github.commskit.stacks.internal.net.Resolver;
import io.github.commskit.wire.nccl.Frames;
import io.github.commskit.wire.nccl.MessageHeader;
import io.github.commskit.wire.nccl.UniqueId;
import io.github.commskit.wire.nccl.WireProfile;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The reference bootstrap in one wire profile. A rank joins whatever root its id names, so the root
 * may as well be a real library's.
 */
public sealed class ReferenceBootstrap implements Bootstrap permits ReferenceCommunicator {
  private final EventLoop loop;
  private final WireProfile profile;
  private final InterfaceChoice interfaces;
  private final JobResources scope;
  private final JobMonitor monitor;
  private @Nullable Root root;
  private @Nullable Job job;
  private boolean joinBegun;
  // Set during every call on the job, so it stays set after one that fails.
  private boolean broken;

  public ReferenceBootstrap(EventLoop loop, WireProfile profile, Map<String, String> environment) {
    this(loop, profile, environment, JobMonitor.NONE);
  }

  public ReferenceBootstrap(
      EventLoop loop, WireProfile profile, Map<String, String> environment, JobMonitor monitor) {
    String own = "MSCCLPP_SOCKET_IFNAME";
    this.monitor = monitor;
    this.loop = loop;
    this.profile = profile;
    this.interfaces =
        InterfaceChoice.of(
            environment,
            profile.isMscclpp() && environment.containsKey(own)
                ? own
                : InterfaceChoice.NCCL_VARIABLE);
    this.scope = new JobResources(loop);
  }

  @Override
  public byte[] root(int size, Deadline deadline) throws IOException {
    long cookie = Frames.wrap(KernelRandom.bytes(Long.BYTES)).getLong();
    return startRoot(cookie, new InetSocketAddress(interfaces.choose(null), 0), size);
  }

  @Override
  public byte[] rootAt(String address, int size, Deadline deadline) throws IOException {
    return startRoot(profile.fixedAddressCookie(), Resolver.resolve(address), size);
  }

  private byte[] startRoot(long cookie, InetSocketAddress at, int size) throws IOException {
    synchronized (loop) {
      if (root != null) {
        throw new IOException("this process has a root already; leave first");
      }
      root = scope.own(new Root(loop, profile, cookie, at, size));
      return root.id().encode();
    }
  }

  @Override
  public void join(byte[] id, int rank, int size, Deadline deadline) throws IOException {
    join(UniqueId.decode(id), rank, size, deadline);
  }

  @Override
  public void joinAt(String address, int rank, int size, Deadline deadline) throws IOException {
    join(
        new UniqueId(profile.fixedAddressCookie(), Resolver.resolve(address)),
        rank,
        size,
        deadline);
  }

  private void join(UniqueId id, int rank, int size, Deadline deadline) throws IOException {
    InetAddress local = interfaces.choose(id.root().getAddress());
    synchronized (loop) {
      if (joinBegun) {
        throw new IOException("this process is in a job already; leave first");
      }
      joinBegun = true;
      broken = false;
      try {
        job =
            new Rendezvous(scope, profile, id, Group.whole(rank, size), local, deadline)
                .join(monitor);
      } catch (InterruptedIOException e) {
        throw root == null ? e : new IOException(e.getMessage() + root.diagnosis(), e);
      }
    }
  }

  @Override
  public byte[] allGather(byte[] slice, Deadline deadline) throws IOException {
    synchronized (loop) {
      return succeeded(enter().allGather(null, slice, deadline));
    }
  }

  @Override
  public byte[] groupAllGather(List<Integer> ranks, byte[] slice, Deadline deadline)
      throws IOException {
    synchronized (loop) {
      return succeeded(enter().allGather(ranks, slice, deadline));
    }
  }

  @Override
  public void barrier(Deadline deadline) throws IOException {
    barrier(null, MessageHeader.BARRIER_TAG, deadline);
  }

  @Override
  public void groupBarrier(List<Integer> ranks, Deadline deadline) throws IOException {
    barrier(ranks, MessageHeader.BARRIER_TAG, deadline);
  }

  void barrier(@Nullable List<Integer> ranks, int tag, Deadline deadline) throws IOException {
    synchronized (loop) {
      enter().barrier(ranks, tag, deadline);
      broken = false;
    }
  }

  @Override
  public void send(int peer, int tag, byte[] data, Deadline deadline) throws IOException {
    synchronized (loop) {
      enter().send(peer, tag, data, deadline);
      broken = false;
    }
  }

  @Override
  public byte[] receive(int peer, int tag, int bytes, Deadline deadline) throws IOException {
    synchronized (loop) {
      return succeeded(enter().receive(peer, tag, bytes, deadline));
    }
  }

  final boolean hasJoined() {
    return job != null;
  }

  /** The job, whether or not it has failed. */
  final Job joined() throws IOException {
    if (job == null) {
      throw new IOException("this rank has not joined a job");
    }
    return job;
  }

  final Job healthy() throws IOException {
    Job current = joined();
    if (broken) {
      throw new IOException("the job has failed or was aborted; only leave can follow");
    }
    return current;
  }

  private Job enter() throws IOException {
    Job current = healthy();
    broken = true;
    return current;
  }

  private byte[] succeeded(byte[] result) {
    broken = false;
    return result;
  }

  @Override
  public void abort() {
    synchronized (loop) {
      broken = true;
    }
  }

  @Override
  public void leave(Deadline deadline) throws IOException {
    synchronized (loop) {
      try {
        if (job != null && !broken) {
          job.finish(deadline);
        }
      } finally {
        root = null;
        job = null;
        joinBegun = false;
        monitor.left();
        scope.close();
      }
    }
  }
}
