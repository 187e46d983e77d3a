package io.github.commskit;

import io.github.commskit.wire.nccl.CheckIn;
import io.github.commskit.wire.nccl.Frames;
import io.github.commskit.wire.nccl.Hello;
import io.github.commskit.wire.nccl.SocketMagic;
import io.github.commskit.wire.nccl.SocketType;
import io.github.commskit.wire.nccl.TransportHandle;
import io.github.commskit.wire.nccl.UniqueId;
import io.github.commskit.wire.nccl.WireFormatException;
import io.github.commskit.wire.nccl.WireProfile;
import java.net.InetSocketAddress;
import java.util.Arrays;
import java.util.Optional;

/**
 * The stack's own handshake, and strays that begin it and then break it. The factories end the
 * scenario as {@code unsupported} if the wire format is not known: it is never guessed.
 */
public final class Handshake {
  private static final int OVERSIZE_BYTES = 1 << 20;

  private final WireProfile profile;
  private final Hello hello;
  private final InetSocketAddress target;
  private final int jobSize;

  private Handshake(WireProfile profile, Hello hello, InetSocketAddress target, int jobSize) {
    this.profile = profile;
    this.hello = hello;
    this.target = target;
    this.jobSize = jobSize;
  }

  /** The handshake of a job's bootstrap. */
  public static Handshake of(Stack stack, JobId job) {
    WireProfile profile = profileOf(stack);
    try {
      UniqueId id = UniqueId.decode(job.bytes());
      return new Handshake(profile, id.hello(), id.root(), job.size());
    } catch (WireFormatException e) {
      throw new Unsupported(
          "the job's id is not in the format of " + profile + ": " + e.getMessage());
    }
  }

  /**
   * The handshake of a transport's listener: NCCL's IB one if it needs RDMA, else its Socket one. A
   * stack that names no wire format is known by NCCL's built-in cookie in its handle.
   */
  public static Handshake of(Stack stack, Listener listener) {
    Optional<TransportHandle> found =
        stack.wire().isEmpty() || stack.offers(Capability.WIRE)
            ? TransportHandle.find(listener.handle(), SocketMagic.BUILT_IN)
            : Optional.empty();
    WireProfile profile =
        found.isPresent() && stack.wire().isEmpty() ? WireProfile.NEWEST_NCCL : profileOf(stack);
    try {
      TransportHandle handle =
          found.isPresent() ? found.get() : TransportHandle.decode(listener.handle());
      return new Handshake(
          profile,
          new Hello(handle.cookie(), stack.usesRdma() ? SocketType.NET_IB : SocketType.NET_SOCKET),
          handle.address(),
          1);
    } catch (WireFormatException e) {
      throw new Unsupported(
          "the listener's handle is not in the format of " + profile + ": " + e.getMessage());
    }
  }

  /** The handshake of a RAS peer port, under the built-in cookie. */
  public static Handshake ofRas(Job job, Port peerPort) {
    Hello hello = new Hello(SocketMagic.BUILT_IN, SocketType.RAS);
    return new Handshake(profileOf(job.stack()), hello, peerPort.address(), job.size());
  }

  /** A copy of a transport's handle with another cookie in it. */
  public static byte[] withCookie(byte[] handle, long cookie) {
    byte[] copy = handle.clone();
    Frames.wrap(copy).putLong(TransportHandle.COOKIE_OFFSET, cookie);
    return copy;
  }

  private static WireProfile profileOf(Stack stack) {
    stack.require(Capability.WIRE);
    return stack.wire().flatMap(WireProfile::parse).orElseThrow();
  }

  /** Where the id or the handle says that the listener is. */
  public InetSocketAddress address() {
    return target;
  }

  public long cookie() {
    return hello.cookie();
  }

  /** All of the job's ranks from this one on. */
  public Crowd crowd(int firstRank) {
    return new Crowd(profile.name(), hello.cookie(), firstRank, jobSize);
  }

  public Stray cookieOnly() {
    return Stray.sending("only the cookie", Arrays.copyOf(hello.encode(), Hello.COOKIE_BYTES));
  }

  public Stray wrongType() {
    return Stray.sending(
        "the cookie with a wrong socket type",
        new Hello(hello.cookie(), SocketType.UNKNOWN).encode());
  }

  public Stray helloOnly() {
    return Stray.sending("only a valid hello", hello.encode());
  }

  public Stray badLength() {
    return Stray.sending(
        "a valid hello and a length of 1 MiB",
        Frames.concat(hello.encode(), Frames.header(OVERSIZE_BYTES)));
  }

  /** Its addresses are the listener's own, so that a stack which dials them stays in the run. */
  public Stray badRank() {
    byte[] checkIn = new CheckIn(jobSize, jobSize, target, target).encode(profile);
    return Stray.sending(
        "a check-in as rank " + jobSize + " of " + jobSize,
        Frames.concat(hello.encode(), Frames.frame(checkIn)));
  }
}
