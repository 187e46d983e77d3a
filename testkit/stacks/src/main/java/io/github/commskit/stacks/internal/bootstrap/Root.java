package io.github.commskit.stacks.internal.bootstrap;

import io.github.commskit.stacks.internal.net.BackgroundTask;
import io.github.commskit.stacks.internal.net.Dialer;
import io.github.commskit.stacks.internal.net.EventLoop;
import io.github.commskit.stacks.internal.net.HandshakeListener;
import io.github.commskit.stacks.internal.net.HandshakeRoute;
import io.github.commskit.stacks.internal.net.Link;
import io.github.commskit.wire.nccl.Addresses;
import io.github.commskit.wire.nccl.CheckIn;
import io.github.commskit.wire.nccl.Frames;
import io.github.commskit.wire.nccl.Hello;
import io.github.commskit.wire.nccl.RootAnswer;
import io.github.commskit.wire.nccl.SocketType;
import io.github.commskit.wire.nccl.UniqueId;
import io.github.commskit.wire.nccl.WireProfile;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.charset.StandardCharsets;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Takes every rank's check-in and tells each its successor. Its listener closes when all are in.
 */
final class Root extends HandshakeRoute implements BackgroundTask, Runnable {
  private static final int MAX_ANSWERS_IN_FLIGHT = 256;
  private static final int MAX_RANKS_NAMED = 8;

  private final EventLoop loop;
  private final WireProfile profile;
  private final Hello hello;
  private final int size;
  private final HandshakeListener handshakes;
  private final Map<Integer, CheckIn> checkIns = new HashMap<>();
  private final Deque<Integer> due = new ArrayDeque<>();
  private final List<Dialer> inFlight = new ArrayList<>();
  private String lastRefusal = "";

  Root(EventLoop loop, WireProfile profile, long cookie, InetSocketAddress at, int size)
      throws IOException {
    super(
        Frames.concat(
            new Hello(cookie, SocketType.BOOTSTRAP).encode(),
            Frames.header(profile.checkInBytes())),
        profile.checkInBytes());
    this.loop = loop;
    this.profile = profile;
    this.hello = new Hello(cookie, SocketType.BOOTSTRAP);
    this.size = size;
    this.handshakes = new HandshakeListener(loop, "root", at, List.of(this));
  }

  UniqueId id() {
    return new UniqueId(hello.cookie(), handshakes.address());
  }

  @Override
  protected void enter(Link link, byte[] body) throws IOException {
    CheckIn checkIn = CheckIn.decode(profile, body);
    String fault = faultOf(checkIn);
    if (fault != null) {
      lastRefusal = "; it refused a check-in: " + fault;
      // NCCL's ranks have hung up by now. Reference ranks read this and fail with the reason.
      link.sendFrame(fault.getBytes(StandardCharsets.UTF_8));
      throw new IOException(fault);
    }
    link.close();
    if (checkIns.putIfAbsent(checkIn.rank(), checkIn) == null) {
      findDueAnswers(checkIn.rank());
      if (checkIns.size() == size) {
        handshakes.close();
      }
      run();
    }
  }

  private @Nullable String faultOf(CheckIn checkIn) {
    int rank = checkIn.rank();
    if (checkIn.size() != size) {
      return "wrong job size: rank " + rank + " says " + checkIn.size() + " and the root " + size;
    }
    if (rank < 0 || rank >= size) {
      return "rank " + rank + " is out of range in a job of " + size;
    }
    // The same addresses again are a rank that could not tell whether its first try arrived.
    CheckIn first = checkIns.get(rank);
    if (first != null && !first.ringAddress().equals(checkIn.ringAddress())) {
      return "duplicate rank "
          + rank
          + ", first claimed from "
          + Addresses.format(first.ringAddress());
    }
    return null;
  }

  private void findDueAnswers(int arrived) {
    if (profile.answersEarly()) {
      int predecessor = Math.floorMod(arrived - 1, size);
      if (predecessor != arrived && checkIns.containsKey(predecessor)) {
        due.add(predecessor);
      }
      if (checkIns.containsKey((arrived + 1) % size)) {
        due.add(arrived);
      }
    } else if (checkIns.size() == size) {
      due.addAll(checkIns.keySet());
    }
  }

  /** Forgets the answers that have arrived, and starts those that are due. */
  @Override
  public void run() {
    for (Iterator<Dialer> answers = inFlight.iterator(); answers.hasNext(); ) {
      if (answers.next().isDelivered()) {
        answers.remove();
      }
    }
    while (inFlight.size() < MAX_ANSWERS_IN_FLIGHT && !due.isEmpty()) {
      int rank = due.remove();
      byte[] body = new RootAnswer(checkInOf((rank + 1) % size).ringAddress()).encode(profile);
      Dialer answer =
          Dialer.deliver(
              loop,
              checkInOf(rank).answerAddress(),
              Frames.concat(hello.encode(), Frames.frame(body)));
      if (!answer.isDelivered()) {
        answer.observe(this);
        inFlight.add(answer);
      }
    }
  }

  private CheckIn checkInOf(int rank) {
    return Objects.requireNonNull(checkIns.get(rank));
  }

  /** What only the root knows about a rendezvous that is stuck, to add to an error. */
  String diagnosis() {
    List<Integer> missing = new ArrayList<>();
    for (int rank = 0; rank < size && missing.size() < MAX_RANKS_NAMED; rank++) {
      if (!checkIns.containsKey(rank)) {
        missing.add(rank);
      }
    }
    String more = size - checkIns.size() > missing.size() ? " and more" : "";
    return missing.isEmpty() ? "" : "; the root still awaits ranks " + missing + more + lastRefusal;
  }

  @Override
  public void check() throws IOException {
    handshakes.check();
    for (Dialer answer : inFlight) {
      answer.check();
    }
  }

  @Override
  public void close() {
    handshakes.close();
    due.clear();
    for (Dialer answer : inFlight) {
      answer.close();
    }
    inFlight.clear();
  }
}
