package io.github.commskit.agent.internal;

import io.github.commskit.wire.agent.Command.CrowdMember;
import io.github.commskit.wire.agent.Command.CrowdResult;
import io.github.commskit.wire.agent.Command.SendCrowd;
import io.github.commskit.wire.nccl.Addresses;
import io.github.commskit.wire.nccl.CheckIn;
import io.github.commskit.wire.nccl.Frames;
import io.github.commskit.wire.nccl.Hello;
import io.github.commskit.wire.nccl.SocketType;
import io.github.commskit.wire.nccl.WireFormatException;
import io.github.commskit.wire.nccl.WireProfile;
import java.io.Closeable;
import java.io.IOException;
import java.net.ConnectException;
import java.net.InetSocketAddress;
import java.net.StandardSocketOptions;
import java.nio.ByteBuffer;
import java.nio.channels.DatagramChannel;
import java.nio.channels.SelectableChannel;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;

/** Thousands of ranks on one thread, each of which checks in at a root and takes its answer. */
final class SimulatedRanks implements Closeable {
  /** Fewer than any accept queue holds, so that the time is the root's and not TCP's pauses. */
  private static final int CHECK_INS_AT_ONCE = 100;

  private static final int LOOK_UP_MILLIS = 100;

  private final SendCrowd plan;
  private final WireProfile profile;
  private final InetSocketAddress root;
  private final byte[] hello;
  private final Selector selector = Selector.open();
  private final List<Member> members = new ArrayList<>();
  private final Set<SelectableChannel> sent = new HashSet<>();
  private int begun;
  private int taken;

  private int answered;

  private interface Step {
    void take(SelectionKey key) throws IOException;
  }

  private SimulatedRanks(SendCrowd plan) throws IOException {
    this.plan = plan;
    this.profile = WireProfile.parse(plan.wire()).orElseThrow();
    this.root = new InetSocketAddress(plan.root().host(), plan.root().port());
    this.hello = new Hello(plan.cookie(), SocketType.BOOTSTRAP).encode();
  }

  /** Throws only for what is this machine's fault, such as too few descriptors. */
  static CrowdResult play(SendCrowd plan, BooleanSupplier wanted) throws IOException {
    try (SimulatedRanks ranks = new SimulatedRanks(plan)) {
      ranks.listen();
      return ranks.checkIn(wanted);
    }
  }

  private void listen() throws IOException {
    InetSocketAddress local;
    // Connecting a datagram socket sends nothing, and tells which address faces the root.
    try (DatagramChannel route = DatagramChannel.open().connect(root)) {
      local = new InetSocketAddress(route.socket().getLocalAddress(), 0);
    }
    for (int rank = plan.firstRank(); rank < plan.size(); rank++) {
      members.add(new Member(rank, local));
    }
  }

  private CrowdResult checkIn(BooleanSupplier wanted) throws IOException {
    long start = System.nanoTime();
    long limit = TimeUnit.MILLISECONDS.toNanos(plan.timeoutMillis());
    String error = "";
    try {
      while (answered < members.size()
          && wanted.getAsBoolean()
          && System.nanoTime() - start < limit) {
        while (begun < members.size() && begun - taken < CHECK_INS_AT_ONCE) {
          members.get(begun++).dial();
        }
        if (selector.select(LOOK_UP_MILLIS) == 0) {
          hangUpFirst();
        }
        for (SelectionKey key : selector.selectedKeys()) {
          ((Step) key.attachment()).take(key);
        }
        selector.selectedKeys().clear();
      }
    } catch (ConnectException | WireFormatException e) {
      error = String.valueOf(e.getMessage());
    }
    long nanos = System.nanoTime() - start;
    return new CrowdResult(members.stream().map(Member::result).toList(), error, nanos);
  }

  /** For a root that reads a check-in to its end, or closes late. Each costs a port for a while. */
  private void hangUpFirst() throws IOException {
    for (SelectableChannel channel : List.copyOf(sent)) {
      hangUp(channel);
    }
  }

  private void hangUp(SelectableChannel channel) throws IOException {
    sent.remove(channel);
    channel.close();
    taken++;
  }

  private <C extends SelectableChannel> C register(C channel, int interest, Step step)
      throws IOException {
    channel.configureBlocking(false).register(selector, interest, step);
    return channel;
  }

  @Override
  public void close() throws IOException {
    try (selector) {
      for (SelectionKey key : selector.keys()) {
        key.channel().close();
      }
    }
  }

  private final class Member {
    private final CheckIn checkIn;
    private String successor = "";

    Member(int rank, InetSocketAddress local) throws IOException {
      checkIn =
          new CheckIn(
              rank, plan.size(), listener(local, SelectionKey.OP_ACCEPT), listener(local, 0));
    }

    private InetSocketAddress listener(InetSocketAddress local, int interest) throws IOException {
      ServerSocketChannel channel = register(ServerSocketChannel.open(), interest, this::accept);
      // With it the kernel searches a quarter of the ports first, which is slow once they run out.
      channel.setOption(StandardSocketOptions.SO_REUSEADDR, false);
      return (InetSocketAddress) channel.bind(local).getLocalAddress();
    }

    void dial() throws IOException {
      SocketChannel channel = register(SocketChannel.open(), SelectionKey.OP_CONNECT, this::send);
      if (channel.connect(root)) {
        send(channel.keyFor(selector));
      }
    }

    private void send(SelectionKey key) throws IOException {
      SocketChannel channel = (SocketChannel) key.channel();
      try {
        channel.finishConnect();
        channel.write(ByteBuffer.wrap(Frames.concat(hello, Frames.frame(checkIn.encode(profile)))));
      } catch (IOException e) {
        throw new ConnectException(
            "rank " + checkIn.rank() + " could not check in: " + e.getMessage());
      }
      sent.add(channel);
      // Most roots close once they have read a check-in.
      key.interestOps(SelectionKey.OP_READ).attach((Step) closed -> hangUp(channel));
    }

    private void accept(SelectionKey key) throws IOException {
      SocketChannel channel = ((ServerSocketChannel) key.channel()).accept();
      if (channel != null) {
        ByteBuffer answer =
            ByteBuffer.allocate(Hello.BYTES + Frames.HEADER_BYTES + profile.answerBytes());
        register(channel, SelectionKey.OP_READ, ready -> read(channel, answer));
      }
    }

    private void read(SocketChannel channel, ByteBuffer answer) throws IOException {
      boolean ended;
      try {
        ended = channel.read(answer) < 0;
      } catch (IOException reset) {
        ended = true;
      }
      if (ended || !answer.hasRemaining()) {
        channel.close();
        byte[] opening = Frames.concat(hello, Frames.header(profile.answerBytes()));
        byte[] bytes = answer.array();
        if (ended || !Arrays.equals(opening, Arrays.copyOf(bytes, opening.length))) {
          throw new WireFormatException(
              "the answer to rank " + checkIn.rank() + " is not in the format of " + profile);
        }
        answered += successor.isEmpty() ? 1 : 0;
        successor = Addresses.format(Addresses.decode(bytes, opening.length));
      }
    }

    CrowdMember result() {
      return new CrowdMember(Addresses.format(checkIn.ringAddress()), successor);
    }
  }
}
