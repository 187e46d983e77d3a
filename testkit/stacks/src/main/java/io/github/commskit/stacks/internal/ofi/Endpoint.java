package io.github.commskit.stacks.internal.ofi;

import static io.github.commskit.stacks.internal.library.NativeFunction.NULL;
import static io.github.commskit.stacks.internal.ofi.Libfabric.method;

import com.sun.jna.Pointer;
import io.github.commskit.rank.Deadline;
import io.github.commskit.stacks.internal.library.Backoff;
import io.github.commskit.stacks.internal.library.NativeBuffer;
import io.github.commskit.stacks.internal.library.NativeFunction;
import io.github.commskit.stacks.internal.library.ResourceStack;
import io.github.commskit.stacks.internal.ofi.RequestPool.Request;
import java.io.Closeable;
import java.io.IOException;

/** The endpoint that a rank's listeners and connections share. It closes with the last of them. */
final class Endpoint {
  private static final int TRY_AGAIN = -11;
  private static final int TIMED_OUT = -110;
  private static final int ERROR_AVAILABLE = -259;
  private static final long ANY_PEER = -1;
  private static final long SEND_AND_RECEIVE = 0x800 | 0x400;
  private static final int ENABLE = 6;
  private static final int TAGGED_FORMAT = 4;

  // Where an object points to its tables of functions.
  private static final int COMMON = 16;
  private static final int OWN = 24;
  private static final int CONNECTION = 32;
  private static final int REGIONS = 32;
  private static final int TAGGED = 56;

  /** Room for a completion or an error entry, which newer versions lengthen. */
  private static final int ENTRY_BYTES = 256;

  private final Libfabric libfabric;
  private final ResourceStack parts;
  private final RequestPool requests;
  private final NativeBuffer entry;
  private final long domain;
  private final long addresses;
  private final long queue;
  private final long endpoint;
  private final NativeFunction readQueue;
  private int users;

  private Endpoint(Libfabric libfabric, ResourceStack parts) throws IOException {
    this.libfabric = libfabric;
    this.parts = parts;
    OrphanedSockets orphans = parts.own(new OrphanedSockets(libfabric.libc));
    entry = parts.own(new NativeBuffer(ENTRY_BYTES));
    long info = libfabric.info();
    long fabric = adopt("fi_fabric", libfabric.openFabric(entry));
    domain = adopt("fi_domain", method(fabric, OWN, 8).call(fabric, info, entry, NULL));
    // Its memory must outlive the endpoint, and its regions must not outlive the domain.
    requests = parts.own(new RequestPool());
    try (NativeBuffer defaults = new NativeBuffer(48);
        NativeBuffer tagged = new NativeBuffer(40)) {
      addresses = adopt("fi_av_open", method(domain, OWN, 8).call(domain, defaults, entry, NULL));
      tagged.setInt(16, TAGGED_FORMAT);
      queue = adopt("fi_cq_open", method(domain, OWN, 16).call(domain, tagged, entry, NULL));
    }
    endpoint = adopt("fi_endpoint", method(domain, OWN, 24).call(domain, info, entry, NULL));
    NativeFunction bind = method(endpoint, COMMON, 16);
    libfabric.check("fi_ep_bind", bind.call(endpoint, addresses, 0L));
    libfabric.check("fi_ep_bind", bind.call(endpoint, queue, SEND_AND_RECEIVE));
    libfabric.check("fi_enable", method(endpoint, COMMON, 24).call(endpoint, ENABLE, NULL));
    readQueue = method(queue, OWN, 8);
    if (libfabric.provider.equals(Libfabric.TCP)) {
      orphans.acceptedAt(name());
    }
  }

  /** The caller must {@link #share} it at once. */
  static Endpoint open(Libfabric libfabric) throws IOException {
    ResourceStack parts = new ResourceStack();
    try {
      return new Endpoint(libfabric, parts);
    } catch (IOException e) {
      throw parts.closeAfter(e);
    }
  }

  /** Takes over the object that the call has just put into {@code entry}. */
  private long adopt(String call, int result) throws IOException {
    return adopt(call, result, parts);
  }

  private long adopt(String call, int result, ResourceStack owner) throws IOException {
    libfabric.check(call, result);
    long object = entry.getLong(0);
    owner.own(
        new Closeable() {
          @Override
          public void close() throws IOException {
            libfabric.check("undoing " + call, method(object, COMMON, 8).call(object));
          }
        });
    return object;
  }

  boolean isOpen() {
    return users > 0;
  }

  /** Keeps the endpoint open for as long as this owner is. */
  Endpoint share(ResourceStack owner) {
    users++;
    owner.own(
        new Closeable() {
          @Override
          public void close() throws IOException {
            // ofi_rxm crashes on a message that has arrived and is first seen as its connection
            // closes.
            try {
              progress();
            } finally {
              if (--users == 0) {
                parts.close();
              }
            }
          }
        });
    return this;
  }

  byte[] name() throws IOException {
    try (NativeBuffer name = new NativeBuffer(Handle.NAME_BYTES);
        NativeBuffer length = new NativeBuffer(Long.BYTES)) {
      length.setLong(0, name.size());
      libfabric.check("fi_getname", method(endpoint, CONNECTION, 16).call(endpoint, name, length));
      return name.bytes();
    }
  }

  /** Adds a peer to the address vector, for as long as this owner is open. */
  long addPeer(byte[] name, ResourceStack owner) throws IOException {
    NativeBuffer peer = owner.own(new NativeBuffer(Long.BYTES));
    try (NativeBuffer address = NativeBuffer.of(name)) {
      int added = method(addresses, OWN, 8).call(addresses, address, 1L, peer, 0L, NULL);
      if (added != 1) {
        throw new IOException("libfabric does not take the peer's endpoint address");
      }
    }
    owner.own(
        new Closeable() {
          @Override
          public void close() throws IOException {
            libfabric.check(
                "fi_av_remove", method(addresses, OWN, 32).call(addresses, peer, 1L, 0L));
          }
        });
    return peer.getLong(0);
  }

  /** Prepares a send. Nothing is posted before its first {@link Transfer#advance}. */
  Transfer send(long peer, long tag, byte[] data) throws IOException {
    return new Transfer(prepare(NativeBuffer.of(data)), peer, tag);
  }

  /** Prepares a receive of at most this many bytes. */
  Transfer receive(long tag, int bytes) throws IOException {
    return new Transfer(prepare(new NativeBuffer(bytes)), ANY_PEER, tag);
  }

  private Request prepare(NativeBuffer buffer) throws IOException {
    Request request = requests.take(buffer);
    if (libfabric.needsRegistration()) {
      long bytes = Math.max(buffer.size(), 1);
      int result =
          method(domain, REGIONS, 8)
              .call(domain, buffer, bytes, SEND_AND_RECEIVE, 0L, 0L, 0L, entry, NULL);
      try {
        request.descriptor = new Pointer(adopt("fi_mr_reg", result, request.parts)).getLong(24);
      } catch (IOException e) {
        request.release();
        throw e;
      }
    }
    return request;
  }

  /** Lets the provider work, which it does only while asked, and takes what has completed. */
  void progress() throws IOException {
    for (long read; (read = readQueue.callLong(queue, entry, 1L)) != TRY_AGAIN && read != 0; ) {
      int error = 0;
      if (read == ERROR_AVAILABLE) {
        entry.clear(ENTRY_BYTES);
        libfabric.check("fi_cq_readerr", method(queue, OWN, 24).callLong(queue, entry, 0L));
        error = Math.abs(entry.getInt(56));
      } else {
        libfabric.check("fi_cq_read", read);
      }
      requests.complete(entry.getLong(0), entry.getLong(16), error);
    }
  }

  /** One tagged message on its way in or out. Closing it gives its request back. */
  final class Transfer implements Closeable {
    private static final int TRUNCATED = 265;

    private final Request request;
    private final long peer;
    private final long tag;

    private Transfer(Request request, long peer, long tag) {
      this.request = request;
      this.peer = peer;
      this.tag = tag;
    }

    /** Posts it, unless the provider says to try again; returns whether it has completed. */
    boolean advance() throws IOException {
      if (!request.posted) {
        long result = post(request.buffer);
        // On verbs the first send to a peer resolves its address, and gives that up after 2 s.
        // Nothing has been sent then, and the route may return.
        if (result != TRY_AGAIN && result != TIMED_OUT) {
          libfabric.check(direction(), result);
          request.posted = true;
          request.inFlight = true;
        }
      }
      progress();
      if (request.error == TRUNCATED) {
        throw new IOException("the message is longer than " + request.buffer.size() + " bytes");
      }
      libfabric.check(direction(), -request.error);
      return request.posted && !request.inFlight;
    }

    void await(Deadline deadline, String awaited) throws IOException {
      Backoff backoff = new Backoff(deadline, awaited);
      while (!advance()) {
        backoff.pause();
      }
    }

    private long post(NativeBuffer buffer) {
      long bytes = buffer.size();
      return peer == ANY_PEER
          ? method(endpoint, TAGGED, 8)
              .callLong(
                  endpoint, buffer, bytes, request.descriptor, peer, tag, 0L, request.context())
          : method(endpoint, TAGGED, 32)
              .callLong(endpoint, buffer, bytes, request.descriptor, peer, tag, request.context());
    }

    private String direction() {
      return peer == ANY_PEER ? "receiving" : "sending";
    }

    byte[] received() {
      return request.buffer.getByteArray(0, (int) request.bytes);
    }

    @Override
    public void close() throws IOException {
      if (request.released) {
        return;
      }
      boolean cancel = request.inFlight && peer == ANY_PEER;
      request.release();
      if (cancel) {
        // If the message is already arriving this fails, and its completion frees the request.
        method(endpoint, OWN, 8).callLong(endpoint, request.context());
        progress();
      }
    }
  }
}
