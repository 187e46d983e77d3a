package io.github.commskit.stacks.internal.bootstrap;

import io.github.commskit.rank.Communicator;
import io.github.commskit.rank.Deadline;
import io.github.commskit.stacks.internal.net.EventLoop;
import io.github.commskit.wire.nccl.MessageHeader;
import io.github.commskit.wire.nccl.WireProfile;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.FloatBuffer;
import java.nio.IntBuffer;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import org.jspecify.annotations.Nullable;

/** The reference bootstrap, with children, queued work and data on top. */
public final class ReferenceCommunicator extends ReferenceBootstrap implements Communicator {
  private static final int EXCHANGE_TAG = MessageHeader.BARRIER_TAG + 1;
  private static final int SHRINK_TAG = MessageHeader.BARRIER_TAG + 2;
  private static final int ID_BYTES = 128;
  private static final int NO_COLOR = -1;
  private static final int QUEUED_BYTES = 64;

  private final EventLoop loop;
  private final WireProfile profile;
  private final Map<String, String> environment;
  private final WorkQueue queue;
  private @Nullable DeviceMemory sums;

  public ReferenceCommunicator(
      EventLoop loop, WireProfile profile, Map<String, String> environment, JobMonitor monitor) {
    super(loop, profile, environment, monitor);
    this.loop = loop;
    this.profile = profile;
    this.environment = environment;
    this.queue = new WorkQueue(loop);
  }

  /** Another one in the same process, which no monitor is told of. */
  public ReferenceCommunicator sibling() {
    return new ReferenceCommunicator(loop, profile, environment, JobMonitor.NONE);
  }

  @Override
  public void beginJoin(byte[] id, int rank, int size) throws IOException {
    queue.add(limit -> join(id, rank, size, limit));
  }

  @Override
  public boolean isReady() throws IOException {
    synchronized (loop) {
      if (!queue.isEmpty()) {
        return hasJoined();
      }
      healthy();
      return true;
    }
  }

  private Group everyone() throws IOException {
    synchronized (loop) {
      return joined().everyone();
    }
  }

  @Override
  public int rank() throws IOException {
    return everyone().place();
  }

  @Override
  public int size() throws IOException {
    return everyone().size();
  }

  @Override
  public byte[] allGather(byte[] slice, Deadline deadline) throws IOException {
    queue.drain(deadline);
    return super.allGather(slice, deadline);
  }

  @Override
  public void barrier(Deadline deadline) throws IOException {
    queue.drain(deadline);
    super.barrier(deadline);
  }

  @Override
  public float[] allReduce(float[] values, Deadline deadline) throws IOException {
    FloatBuffer total = roomFor(values.length).put(0, new float[values.length]);
    ByteBuffer own = ByteBuffer.allocate(values.length * Float.BYTES);
    own.asFloatBuffer().put(values);
    FloatBuffer all = ByteBuffer.wrap(allGather(own.array(), deadline)).asFloatBuffer();
    for (int index = 0; index < all.limit(); index++) {
      total.put(index % values.length, total.get(index % values.length) + all.get(index));
    }
    float[] result = new float[values.length];
    total.get(0, result);
    return result;
  }

  private FloatBuffer roomFor(int count) throws IOException {
    if (sums == null || sums.floats().capacity() < count) {
      freeSums();
      sums = DeviceMemory.forFloats(count);
    }
    return sums.floats();
  }

  private void freeSums() throws IOException {
    DeviceMemory old = sums;
    sums = null;
    if (old != null) {
      old.close();
    }
  }

  @Override
  public byte[] exchange(
      OptionalInt to, byte[] data, OptionalInt from, int bytes, Deadline deadline)
      throws IOException {
    queue.drain(deadline);
    return exchangeNow(to, data, from, bytes, deadline);
  }

  /** The peer reads messages as they arrive, so sending first cannot deadlock. */
  private byte[] exchangeNow(
      OptionalInt to, byte[] data, OptionalInt from, int bytes, Deadline deadline)
      throws IOException {
    if (to.isPresent()) {
      send(to.getAsInt(), EXCHANGE_TAG, data, deadline);
    }
    return from.isPresent() ? receive(from.getAsInt(), EXCHANGE_TAG, bytes, deadline) : new byte[0];
  }

  @Override
  public void enqueue(OptionalInt to, OptionalInt from, Deadline deadline) throws IOException {
    byte[] zeros = new byte[QUEUED_BYTES];
    // Nobody gets the sums, so gathering is all that there is to do.
    queue.add(
        to.isEmpty() && from.isEmpty()
            ? limit -> super.allGather(zeros, limit)
            : limit -> exchangeNow(to, zeros, from, zeros.length, limit));
  }

  @Override
  public Optional<Communicator> split(OptionalInt color, int key, Deadline deadline)
      throws IOException {
    byte[] wish =
        ByteBuffer.allocate(2 * Integer.BYTES).putInt(color.orElse(NO_COLOR)).putInt(key).array();
    IntBuffer wishes = ByteBuffer.wrap(allGather(wish, deadline)).asIntBuffer();
    if (color.isEmpty()) {
      allGather(new byte[ID_BYTES], deadline);
      return Optional.empty();
    }
    List<Integer> members =
        everyone().ranks().stream()
            .filter(rank -> wishes.get(2 * rank) == color.getAsInt())
            .sorted(Comparator.comparingInt(rank -> wishes.get(2 * rank + 1)))
            .toList();
    int first = members.get(0) * ID_BYTES;
    return Optional.of(
        child(
            members,
            own -> Arrays.copyOfRange(allGather(own, deadline), first, first + ID_BYTES),
            deadline));
  }

  /** The ring may be broken, so the id goes to each member in a message. */
  @Override
  public Communicator shrink(List<Integer> excluded, boolean abort, Deadline deadline)
      throws IOException {
    if (abort) {
      abort();
    }
    queue.drain(deadline);
    List<Integer> members =
        everyone().ranks().stream().filter(rank -> !excluded.contains(rank)).toList();
    return child(
        members,
        own -> {
          synchronized (loop) {
            if (rank() != members.get(0)) {
              return joined().receive(members.get(0), SHRINK_TAG, ID_BYTES, deadline);
            }
            for (int member : members.subList(1, members.size())) {
              joined().send(member, SHRINK_TAG, own, deadline);
            }
            return own;
          }
        },
        deadline);
  }

  private interface IdSharing {
    /** Takes the new id from a child's first member and zeros from the others, and gives the id. */
    byte[] share(byte[] own) throws IOException;
  }

  private Communicator child(List<Integer> members, IdSharing sharing, Deadline deadline)
      throws IOException {
    int place = everyone().subset(members).place();
    ReferenceCommunicator child = sibling();
    try {
      byte[] id =
          sharing.share(place == 0 ? child.root(members.size(), deadline) : new byte[ID_BYTES]);
      child.join(id, place, members.size(), deadline);
      return child;
    } catch (IOException e) {
      child.leave(deadline);
      throw e;
    }
  }

  @Override
  public void abort() {
    queue.cancel();
    super.abort();
  }

  @Override
  public void leave(Deadline deadline) throws IOException {
    try {
      queue.awaitEnd(deadline);
    } finally {
      queue.cancel();
      freeSums();
      super.leave(deadline);
    }
  }
}
