package io.github.commskit.stacks.internal.bootstrap;

import io.github.commskit.rank.Deadline;
import io.github.commskit.stacks.internal.net.BackgroundTask;
import io.github.commskit.stacks.internal.net.Dialer;
import io.github.commskit.stacks.internal.net.EventLoop;
import io.github.commskit.stacks.internal.net.HandshakeListener;
import io.github.commskit.stacks.internal.net.HandshakeRoute;
import io.github.commskit.stacks.internal.net.Link;
import io.github.commskit.wire.nccl.Addresses;
import io.github.commskit.wire.nccl.CheckIn;
import io.github.commskit.wire.nccl.Frames;
import io.github.commskit.wire.nccl.RankRecord;
import io.github.commskit.wire.nccl.RootAnswer;
import io.github.commskit.wire.nccl.UniqueId;
import io.github.commskit.wire.nccl.WireProfile;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** One rank's way into a job: check in, learn the successor, close the ring, swap addresses. */
final class Rendezvous {
  private static final int STAGGER_ABOVE_RANKS = 128;
  private static final int UNIX_SOCKET_ID_BYTES = 8;

  private final JobResources scope;
  private final WireProfile profile;
  private final UniqueId id;
  private final Group everyone;
  private final InetSocketAddress local;
  private final Deadline deadline;

  Rendezvous(
      JobResources scope,
      WireProfile profile,
      UniqueId id,
      Group everyone,
      InetAddress local,
      Deadline deadline) {
    this.scope = scope;
    this.profile = profile;
    this.id = id;
    this.everyone = everyone;
    this.local = new InetSocketAddress(local, 0);
    this.deadline = deadline;
  }

  Job join(JobMonitor monitor) throws IOException {
    Optional<RankRecord.Monitor> monitored = monitor.start(local.getAddress());
    Inbox inbox = scope.own(new Inbox(profile, id.hello(), everyone.size()));
    Predecessor predecessor = scope.own(new Predecessor());
    AnswerBox answer = new AnswerBox();
    boolean apart = profile.hasOwnMessageListener();
    HandshakeListener ringListener =
        listen("ring", apart ? List.of(predecessor) : List.of(predecessor, inbox));
    // A real predecessor says nothing after its hello until its own predecessor has come.
    ringListener.allowMillis(
        Math.max(HandshakeListener.HANDSHAKE_MILLIS, deadline.remainingMillis()));
    HandshakeListener messageListener = apart ? listen("message", List.of(inbox)) : ringListener;
    HandshakeListener proxyListener =
        profile.isMscclpp() ? ringListener : listen("proxy", List.of());
    HandshakeListener answerListener = listen("answer", List.of(answer));

    InetSocketAddress successor = checkIn(answer, answerListener.address(), ringListener.address());
    Dialer toSuccessor = Dialer.open(scope.loop, successor, id.hello().encode());
    Ring ring =
        scope.own(new Ring(scope, everyone, profile.gathersBothWays(), toSuccessor, predecessor));
    List<InetSocketAddress> addresses =
        apart
            ? swapRecords(
                ring,
                new RankRecord(messageListener.address(), proxyListener.address(), monitored),
                monitor)
            : swapAddresses(ring, messageListener.address(), proxyListener.address());

    scope.release(answerListener);
    if (apart) {
      scope.release(ringListener);
    } else {
      ringListener.allowMillis(HandshakeListener.HANDSHAKE_MILLIS);
    }
    scope.loop.awaitRelease();
    Outbox outbox = scope.own(new Outbox(scope, profile, id.hello(), everyone.place(), addresses));
    return new Job(scope, profile, everyone, ring, inbox, outbox);
  }

  private HandshakeListener listen(String name, List<HandshakeRoute> routes) throws IOException {
    return scope.own(new HandshakeListener(scope.loop, name, local, routes));
  }

  private InetSocketAddress checkIn(
      AnswerBox answer, InetSocketAddress answerAddress, InetSocketAddress ringAddress)
      throws IOException {
    stagger();
    byte[] body =
        new CheckIn(everyone.place(), everyone.size(), answerAddress, ringAddress).encode(profile);
    Dialer toRoot =
        scope.own(
            Dialer.deliver(
                scope.loop, id.root(), Frames.concat(id.hello().encode(), Frames.frame(body))));
    while (answer.successor == null) {
      if (toRoot.reply().length > 0) {
        throw new IOException(
            "the root refused the check-in: " + new String(toRoot.reply(), StandardCharsets.UTF_8));
      }
      scope.await(
          deadline,
          toRoot.isDelivered()
              ? "the root at " + Addresses.format(id.root()) + " to name this rank's successor"
              : "the root at " + toRoot.describe() + " to take the check-in");
    }
    scope.release(toRoot);
    return answer.successor;
  }

  /** Spreads a large job's check-ins over time, a millisecond for each rank. */
  private void stagger() throws IOException {
    if (everyone.size() > STAGGER_ABOVE_RANKS) {
      Deadline turn = Deadline.afterMillis(everyone.place());
      // The timer only has to wake the waiters, which the end of every round does.
      EventLoop.Timer alarm = scope.loop.schedule(everyone.place(), () -> {});
      try {
        while (turn.remainingMillis() > 0) {
          scope.await(deadline, "this rank's turn to check in");
        }
      } finally {
        alarm.cancel();
      }
    }
  }

  private List<InetSocketAddress> swapRecords(Ring ring, RankRecord own, JobMonitor monitor)
      throws IOException {
    byte[] all = ring.allGather(own.encode(profile), deadline);
    List<RankRecord> records = new ArrayList<>();
    List<InetSocketAddress> addresses = new ArrayList<>();
    for (int rank = 0; rank < everyone.size(); rank++) {
      records.add(RankRecord.decode(profile, all, rank));
      addresses.add(records.get(rank).messages());
    }
    monitor.joined(id, everyone.place(), records);
    return addresses;
  }

  private List<InetSocketAddress> swapAddresses(
      Ring ring, InetSocketAddress messages, InetSocketAddress proxy) throws IOException {
    byte[] all = ring.allGather(Addresses.encode(messages), deadline);
    if (!profile.isMscclpp()) {
      ring.allGather(Addresses.encode(proxy), deadline);
    }
    if (profile.hasUnixSocketIds()) {
      ring.allGather(new byte[UNIX_SOCKET_ID_BYTES], deadline);
    }
    List<InetSocketAddress> addresses = new ArrayList<>();
    for (int rank = 0; rank < everyone.size(); rank++) {
      addresses.add(Addresses.decode(all, rank * Addresses.BYTES));
    }
    return addresses;
  }

  private byte[] helloAndLength(int length) {
    return Frames.concat(id.hello().encode(), Frames.header(length));
  }

  private final class AnswerBox extends HandshakeRoute {
    private @Nullable InetSocketAddress successor;

    AnswerBox() {
      super(helloAndLength(profile.answerBytes()), profile.answerBytes());
    }

    @Override
    protected void enter(Link link, byte[] body) throws IOException {
      if (successor == null) {
        successor = RootAnswer.decode(profile, body).successor();
      }
      link.close();
    }
  }

  /** A ring connection has only the hello, so the length of its first frame completes its proof. */
  private final class Predecessor extends HandshakeRoute implements Ring.Source, BackgroundTask {
    private @Nullable Link link;

    Predecessor() {
      super(helloAndLength(profile.firstExchangeBytes()), 0);
    }

    @Override
    protected void enter(Link candidate, byte[] body) throws IOException {
      if (link != null) {
        throw new IOException("this rank has its predecessor already");
      }
      candidate.unreadLength(profile.firstExchangeBytes());
      link = candidate;
    }

    @Override
    public @Nullable Link poll() {
      return link;
    }

    @Override
    public void check() {}

    @Override
    public void close() {
      if (link != null) {
        link.close();
      }
    }
  }
}
