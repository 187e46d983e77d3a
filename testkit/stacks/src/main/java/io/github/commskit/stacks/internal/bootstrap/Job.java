package io.github.commskit.stacks.internal.bootstrap;

import io.github.commskit.rank.Deadline;
import io.github.commskit.stacks.internal.net.Dialer;
import io.github.commskit.wire.nccl.WireProfile;
import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A rank's collectives and messages in a job that it has joined. */
final class Job {
  private static final byte[] BARRIER_MESSAGE = new byte[4];

  private final JobResources scope;
  private final WireProfile profile;
  private final Group everyone;
  private final Ring ring;
  private final Inbox inbox;
  private final Outbox outbox;

  Job(
      JobResources scope,
      WireProfile profile,
      Group everyone,
      Ring ring,
      Inbox inbox,
      Outbox outbox) {
    this.scope = scope;
    this.profile = profile;
    this.everyone = everyone;
    this.ring = ring;
    this.inbox = inbox;
    this.outbox = outbox;
  }

  Group everyone() {
    return everyone;
  }

  byte[] allGather(@Nullable List<Integer> ranks, byte[] slice, Deadline deadline)
      throws IOException {
    if (ranks == null) {
      return ring.allGather(slice, deadline);
    }
    Group group = everyone.subset(ranks);
    if (group.size() == 1) {
      return slice;
    }
    Dialer successor = outbox.open(group.rankAt(1), profile.groupRingTag());
    Ring own =
        scope.own(
            new Ring(
                scope,
                group,
                profile.gathersBothWays(),
                successor,
                inbox.groupRingFrom(group.rankAt(-1))));
    byte[] all = own.allGather(slice, deadline);
    own.finish(deadline);
    scope.release(own);
    return all;
  }

  /** The dissemination barrier: in each round a rank hears from twice as far away. */
  void barrier(@Nullable List<Integer> ranks, int tag, Deadline deadline) throws IOException {
    if (profile.isMscclpp()) {
      allGather(ranks, BARRIER_MESSAGE, deadline);
      return;
    }
    Group group = ranks == null ? everyone : everyone.subset(ranks);
    for (int distance = 1; distance < group.size(); distance *= 2) {
      outbox.send(group.rankAt(distance), tag, BARRIER_MESSAGE, deadline);
      int peer = group.rankAt(-distance);
      awaitMessage(peer, tag, "rank " + peer + " in the barrier", deadline);
    }
  }

  void send(int peer, int tag, byte[] message, Deadline deadline) throws IOException {
    everyone.requireMember(peer);
    outbox.send(peer, tag, message, deadline);
  }

  byte[] receive(int peer, int tag, int maxBytes, Deadline deadline) throws IOException {
    everyone.requireMember(peer);
    String what = "message from rank " + peer + " with tag " + tag;
    byte[] message = awaitMessage(peer, tag, "a " + what, deadline);
    if (message.length > maxBytes) {
      throw new IOException(
          "the " + what + " has " + message.length + " bytes where at most " + maxBytes + " fit");
    }
    return message;
  }

  private byte[] awaitMessage(int peer, int tag, String awaited, Deadline deadline)
      throws IOException {
    byte[] message = inbox.poll(peer, tag);
    while (message == null) {
      scope.await(deadline, awaited);
      message = inbox.poll(peer, tag);
    }
    return message;
  }

  /** Ends a healthy job: no message may be lost, in either direction. */
  void finish(Deadline deadline) throws IOException {
    outbox.flushQueued(deadline);
    inbox.requireEmpty();
  }
}
