package io.github.commskit.stacks.internal.bootstrap;

import io.github.commskit.stacks.internal.net.BackgroundTask;
import io.github.commskit.stacks.internal.net.HandshakeRoute;
import io.github.commskit.stacks.internal.net.Link;
import io.github.commskit.wire.nccl.Frames;
import io.github.commskit.wire.nccl.Hello;
import io.github.commskit.wire.nccl.MessageHeader;
import io.github.commskit.wire.nccl.WireProfile;
import io.github.commskit.wire.protocol.LineSplitter;
import java.io.EOFException;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Reads tagged messages as they arrive, and parks them until they are asked for. */
final class Inbox extends HandshakeRoute implements BackgroundTask {
  private final WireProfile profile;
  private final int size;
  private final Set<Reading> readings = new LinkedHashSet<>();
  private final Map<Long, Deque<byte[]>> parked = new TreeMap<>();
  private final Map<Integer, Deque<Link>> groupRings = new HashMap<>();

  Inbox(WireProfile profile, Hello hello, int size) {
    super(
        Frames.concat(hello.encode(), firstLength(profile)),
        MessageHeader.bytes(profile) - Frames.HEADER_BYTES);
    this.profile = profile;
    this.size = size;
  }

  private static byte[] firstLength(WireProfile profile) {
    return Arrays.copyOf(new MessageHeader(0, 0).encode(profile), Frames.HEADER_BYTES);
  }

  static long key(int peer, int tag) {
    return (long) peer << 32 | Integer.toUnsignedLong(tag);
  }

  @Override
  protected void enter(Link link, byte[] body) throws IOException {
    MessageHeader header = MessageHeader.decode(profile, Frames.concat(firstLength(profile), body));
    if (header.sender() < 0 || header.sender() >= size) {
      throw new IOException("rank " + header.sender() + " is out of range in a job of " + size);
    }
    if (header.tag() == profile.groupRingTag()) {
      // Only the request that claims this connection can tell a group's ring from a message.
      queueOf(groupRings, header.sender()).add(link);
    } else {
      read(link, header);
    }
  }

  private void read(Link link, MessageHeader header) {
    Reading reading = new Reading(link, header);
    readings.add(reading);
    link.observe(reading);
    reading.run();
  }

  byte @Nullable [] poll(int peer, int tag) {
    if (tag == profile.groupRingTag()
        && !parked.containsKey(key(peer, tag))
        && !isReading(peer, tag)) {
      Link link = take(groupRings, peer);
      if (link != null) {
        read(link, new MessageHeader(peer, tag));
      }
    }
    return take(parked, key(peer, tag));
  }

  private boolean isReading(int peer, int tag) {
    for (Reading reading : readings) {
      if (reading.header.sender() == peer && reading.header.tag() == tag) {
        return true;
      }
    }
    return false;
  }

  Ring.Source groupRingFrom(int peer) {
    return new Ring.Source() {
      @Override
      public @Nullable Link poll() {
        return take(groupRings, peer);
      }
    };
  }

  /** Throws if a message has come that nobody asked for. */
  void requireEmpty() throws IOException {
    if (!parked.isEmpty()) {
      long first = parked.keySet().iterator().next();
      throw unclaimed((int) (first >> 32), (int) first);
    }
    if (!groupRings.isEmpty()) {
      throw unclaimed(groupRings.keySet().iterator().next(), profile.groupRingTag());
    }
  }

  private static IOException unclaimed(int peer, int tag) {
    return new IOException("left with an unclaimed message from rank " + peer + " with tag " + tag);
  }

  private static <K, V> Deque<V> queueOf(Map<K, Deque<V>> queues, K key) {
    Deque<V> queue = queues.get(key);
    if (queue == null) {
      queue = new ArrayDeque<>();
      queues.put(key, queue);
    }
    return queue;
  }

  private static <K, V> @Nullable V take(Map<K, Deque<V>> queues, K key) {
    Deque<V> queue = queues.get(key);
    if (queue == null) {
      return null;
    }
    if (queue.size() == 1) {
      queues.remove(key);
    }
    return queue.poll();
  }

  @Override
  public void check() {}

  @Override
  public void close() {
    for (Reading reading : readings) {
      reading.link.close();
    }
    for (Deque<Link> links : groupRings.values()) {
      for (Link link : links) {
        link.close();
      }
    }
    readings.clear();
    groupRings.clear();
    parked.clear();
  }

  /** One sender's connection: it carries one message, or in MSCCL++ all that have its tag. */
  private final class Reading implements Runnable {
    private final Link link;
    private final MessageHeader header;

    Reading(Link link, MessageHeader header) {
      this.link = link;
      this.header = header;
    }

    @Override
    public void run() {
      try {
        do {
          byte[] message = link.pollFrame(LineSplitter.MAX_DATA_BYTES);
          if (message == null) {
            return;
          }
          queueOf(parked, key(header.sender(), header.tag())).add(message);
        } while (profile.isMscclpp());
      } catch (IOException e) {
        if (!(profile.isMscclpp() && e instanceof EOFException)) {
          System.err.println(
              "dropped a message of rank "
                  + header.sender()
                  + " with tag "
                  + header.tag()
                  + ": "
                  + e.getMessage());
        }
      }
      link.close();
      readings.remove(this);
    }
  }
}
