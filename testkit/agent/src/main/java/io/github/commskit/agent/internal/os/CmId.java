package io.github.commskit.agent.internal.os;

import com.sun.jna.LastErrorException;
import com.sun.jna.Memory;
import com.sun.jna.Pointer;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

/** An id of the kernel's RDMA connection manager. It needs no library, and has no queue pair. */
public final class CmId implements AutoCloseable {
  // The commands and events of the kernel's rdma_user_cm.h.
  private static final int CREATE_ID = 0;
  private static final int RESOLVE_IP = 3;
  private static final int RESOLVE_ROUTE = 4;
  private static final int CONNECT = 6;
  private static final int ACCEPT = 8;
  private static final int GET_EVENT = 12;
  private static final int ADDRESS_RESOLVED = 0;
  private static final int ROUTE_RESOLVED = 2;
  private static final int CONNECT_RESPONSE = 5;

  /** An id gets no events until it has one that is not 0. */
  private static final long CONTEXT = 1;

  private static final int O_RDWR_NONBLOCK = 0x802;
  private static final int EAGAIN = 11;
  private static final short TCP_PORT_SPACE = 0x106;
  private static final byte RELIABLE_CONNECTION = 2;
  private static final int ADDRESS_BYTES = 28;
  private static final int PARAMETER_BYTES = 272;
  private static final int MOST_PRIVATE_BYTES = 56;
  private static final int ANSWER_BYTES = 512;

  /** Soft-RoCE gives out far smaller numbers, so what the listener sends reaches nobody. */
  private static final int ABSENT_QUEUE_PAIR = 0xfffff0;

  private final int file = Libc.open("/dev/infiniband/rdma_cm", O_RDWR_NONBLOCK | Libc.O_CLOEXEC);
  private final Memory answer = new Memory(ANSWER_BYTES);
  private int id;

  /** Sends a connection request, with as many of the bytes as it can carry. */
  public void request(InetSocketAddress target, byte[] bytes, int timeoutMillis)
      throws IOException {
    send(
        CREATE_ID,
        buffer(24)
            .putLong(CONTEXT)
            .putLong(Pointer.nativeValue(answer))
            .putShort(TCP_PORT_SPACE)
            .put(RELIABLE_CONNECTION));
    id = answer.getInt(0);
    send(
        RESOLVE_IP,
        buffer(2 * ADDRESS_BYTES + 8)
            .put(ADDRESS_BYTES, socketAddress(target))
            .putInt(2 * ADDRESS_BYTES, id)
            .putInt(2 * ADDRESS_BYTES + 4, timeoutMillis));
    require(ADDRESS_RESOLVED, timeoutMillis);
    send(RESOLVE_ROUTE, buffer(8).putInt(id).putInt(timeoutMillis));
    require(ROUTE_RESOLVED, timeoutMillis);
    int length = Math.min(bytes.length, MOST_PRIVATE_BYTES);
    // After the private data: its length, no shared queue, one read each way, no flow control, 3
    // retries twice, and "valid".
    send(
        CONNECT,
        buffer(PARAMETER_BYTES + 8)
            .putInt(ABSENT_QUEUE_PAIR)
            .put(8, bytes, 0, length)
            .put(264, new byte[] {(byte) length, 0, 1, 1, 0, 3, 3, 1})
            .putInt(PARAMETER_BYTES, id));
  }

  /** Completes the handshake if the listener accepts in time, and says whether it did. */
  public boolean establish(int timeoutMillis) {
    if (nextEvent(timeoutMillis) != CONNECT_RESPONSE) {
      return false;
    }
    try {
      send(ACCEPT, buffer(8 + PARAMETER_BYTES + 8).putInt(8 + PARAMETER_BYTES, id));
    } catch (LastErrorException withdrawn) {
      // The listener has met the stray already, and has ended the connection.
    }
    return true;
  }

  private void require(int event, int timeoutMillis) throws IOException {
    int came = nextEvent(timeoutMillis);
    if (came != event) {
      throw new IOException("RDMA CM found no route to the listener; its event was " + came);
    }
  }

  /** Gives -1 if none comes. */
  private int nextEvent(int timeoutMillis) {
    for (long end = System.nanoTime() + TimeUnit.MILLISECONDS.toNanos(timeoutMillis);
        System.nanoTime() - end < 0;
        LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(5))) {
      try {
        send(GET_EVENT, buffer(8).putLong(Pointer.nativeValue(answer)));
        return answer.getInt(12);
      } catch (LastErrorException e) {
        if (e.getErrorCode() != EAGAIN) {
          throw e;
        }
      }
    }
    return -1;
  }

  private static byte[] socketAddress(InetSocketAddress target) {
    byte[] host = target.getAddress().getAddress();
    boolean ipv4 = host.length == 4;
    return buffer(ADDRESS_BYTES)
        .putShort((short) (ipv4 ? 2 : 10))
        .putShort(Short.reverseBytes((short) target.getPort()))
        .put(ipv4 ? 4 : 8, host)
        .array();
  }

  private static ByteBuffer buffer(int bytes) {
    return ByteBuffer.allocate(bytes).order(ByteOrder.LITTLE_ENDIAN);
  }

  private void send(int command, ByteBuffer body) {
    byte[] all =
        buffer(8 + body.capacity())
            .putInt(command)
            .putShort((short) body.capacity())
            .putShort((short) ANSWER_BYTES)
            .put(body.array())
            .array();
    Libc.write(file, all, all.length);
  }

  /** The kernel withdraws a request that is open, and disconnects one that was accepted. */
  @Override
  public void close() {
    Libc.close(file);
    answer.close();
  }
}
