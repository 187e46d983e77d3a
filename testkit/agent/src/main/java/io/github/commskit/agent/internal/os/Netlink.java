package io.github.commskit.agent.internal.os;

import com.sun.jna.LastErrorException;
import com.sun.jna.Memory;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Optional;

/** A netlink socket in the network of the thread that has opened it. */
public final class Netlink implements AutoCloseable {
  public static final int DUMP = 0x300;
  public static final int ACKNOWLEDGE = 4;

  private static final int AF_NETLINK = 16;
  private static final int SOCK_DGRAM = 2;
  private static final int REQUEST = 1;
  private static final int NLMSG_ERROR = 2;
  private static final int NLMSG_DONE = 3;
  private static final int HEADER_BYTES = 16;
  private static final int ATTRIBUTE_HEADER_BYTES = 4;
  private static final int ATTRIBUTE_TYPE = 0x3fff;
  private static final int BUFFER_BYTES = 32 << 10;

  private final int socket;
  private final Memory buffer = new Memory(BUFFER_BYTES);

  /** Takes one message of an answer, without its header. */
  public interface Reader {
    void read(ByteBuffer message) throws IOException;
  }

  public Netlink(int protocol) {
    this.socket = Libc.socket(AF_NETLINK, SOCK_DGRAM | Libc.O_CLOEXEC, protocol);
  }

  /** Says whether the kernel has done it. The flags must ask for a dump or an acknowledgement. */
  public synchronized boolean request(int type, int flags, byte[] body, Reader reader)
      throws IOException {
    ByteBuffer request =
        ByteBuffer.allocate(HEADER_BYTES + body.length).order(ByteOrder.nativeOrder());
    request.putInt(request.capacity()).putShort((short) type).putShort((short) (REQUEST | flags));
    request.putLong(0).put(body);
    try {
      Libc.send(socket, request.array(), request.capacity(), 0);
      while (true) {
        int count = (int) Libc.recv(socket, buffer, BUFFER_BYTES, 0);
        ByteBuffer messages =
            ByteBuffer.wrap(buffer.getByteArray(0, count)).order(ByteOrder.nativeOrder());
        for (int at = 0; at < count; at += aligned(messages.getInt(at))) {
          int kind = messages.getShort(at + 4);
          if (kind == NLMSG_ERROR || kind == NLMSG_DONE) {
            return messages.getInt(at + HEADER_BYTES) >= 0;
          }
          reader.read(part(messages, at + HEADER_BYTES, messages.getInt(at) - HEADER_BYTES));
        }
      }
    } catch (LastErrorException e) {
      throw new IOException("a netlink request failed: " + e.getMessage(), e);
    }
  }

  /** The value that these types lead to, among the nested attributes that begin at an offset. */
  public static Optional<ByteBuffer> attribute(ByteBuffer message, int offset, int... types) {
    Optional<ByteBuffer> found = Optional.of(part(message, offset, message.limit() - offset));
    for (int type : types) {
      found = found.flatMap(attributes -> valueOf(attributes, type));
    }
    return found;
  }

  private static Optional<ByteBuffer> valueOf(ByteBuffer attributes, int type) {
    for (int at = 0; at < attributes.limit(); at += aligned(attributes.getShort(at))) {
      if ((attributes.getShort(at + 2) & ATTRIBUTE_TYPE) == type) {
        return Optional.of(
            part(
                attributes,
                at + ATTRIBUTE_HEADER_BYTES,
                attributes.getShort(at) - ATTRIBUTE_HEADER_BYTES));
      }
    }
    return Optional.empty();
  }

  private static ByteBuffer part(ByteBuffer whole, int offset, int length) {
    return whole.slice(offset, length).order(ByteOrder.nativeOrder());
  }

  private static int aligned(int length) {
    return (length + 3) & ~3;
  }

  @Override
  public void close() {
    Libc.close(socket);
  }
}
