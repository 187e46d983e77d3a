package io.github.commskit.wire.nccl;

import java.net.InetSocketAddress;
import java.util.Arrays;

/** What the root tells a rank, on a new connection: the body of the one frame after the hello. */
public record RootAnswer(InetSocketAddress successor) {
  public byte[] encode(WireProfile profile) {
    return Arrays.copyOf(Addresses.encode(successor), profile.answerBytes());
  }

  public static RootAnswer decode(WireProfile profile, byte[] body) throws WireFormatException {
    Frames.wrapExactly(body, profile.answerBytes(), "a root's answer of " + profile);
    return new RootAnswer(Addresses.decode(body, 0));
  }
}
