package io.github.commskit.wire.agent;

import java.io.DataInputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.Optional;

/** One message on the agent's channel, which carries calls and all ranks' streams side by side. */
public final class Frame {
  private static final int HEADER_BYTES = 9;
  private static final int MAX_BODY_BYTES = 64 << 20;

  /** The id is a call's number for the first three kinds, and a process's for the rest. */
  public enum Kind {
    /** The command's simple class name, a space, and its JSON. */
    CALL,
    /** The result's JSON. */
    RESULT,
    /** Why the call could not be done. */
    FAILURE,
    STDIN,
    STDIN_END,
    STDOUT,
    STDERR,
    /** The program's count of descriptors in decimal, sent when it has changed. */
    DESCRIPTORS,
    /** The program is being killed for its memory, which this gives in bytes. */
    OUT_OF_MEMORY,
    /** The wait status in decimal, sent after the process's last output. */
    EXIT
  }

  private final Kind kind;
  private final int id;
  private final byte[] body;

  public Frame(Kind kind, int id, byte[] body) {
    this.kind = kind;
    this.id = id;
    this.body = body;
  }

  public Frame(Kind kind, int id, String text) {
    this(kind, id, text.getBytes(StandardCharsets.UTF_8));
  }

  /** Returns nothing at the end of the stream. */
  public static Optional<Frame> read(DataInputStream in) throws IOException {
    int kind = in.read();
    if (kind < 0) {
      return Optional.empty();
    }
    int id = in.readInt();
    int length = in.readInt();
    if (kind >= Kind.values().length || length < 0 || length > MAX_BODY_BYTES) {
      throw new IOException(
          "not a frame of the agent's channel: kind " + kind + ", length " + length);
    }
    byte[] body = new byte[length];
    in.readFully(body);
    return Optional.of(new Frame(Kind.values()[kind], id, body));
  }

  /** Writes the frame whole, also when several threads share the stream. */
  @SuppressWarnings("EnumOrdinal") // Both ends are always the same build.
  public void write(OutputStream out) throws IOException {
    ByteBuffer bytes = ByteBuffer.allocate(HEADER_BYTES + body.length);
    bytes.put((byte) kind.ordinal()).putInt(id).putInt(body.length).put(body);
    synchronized (out) {
      out.write(bytes.array());
      out.flush();
    }
  }

  public Kind kind() {
    return kind;
  }

  public int id() {
    return id;
  }

  public byte[] body() {
    return body;
  }

  public String text() {
    return new String(body, StandardCharsets.UTF_8);
  }
}
