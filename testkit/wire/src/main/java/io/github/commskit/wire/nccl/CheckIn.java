package io.github.commskit.wire.nccl;

import java.net.InetSocketAddress;
import java.nio.ByteBuffer;

/**
 * What a rank tells the root: the body of the one frame after the hello. Values are not checked
 * against each other here, so that tests can send wrong ones.
 *
 * @param answerAddress where the rank awaits the root's answer
 * @param ringAddress where the rank awaits its predecessor
 */
public record CheckIn(
    int rank, int size, InetSocketAddress answerAddress, InetSocketAddress ringAddress) {
  private static final int ROOT_COUNT_OFFSET = 12;

  public byte[] encode(WireProfile profile) {
    ByteBuffer body = Frames.allocate(profile.checkInBytes()).putInt(rank).putInt(size);
    if (profile.checkInAddressOffset() > ROOT_COUNT_OFFSET) {
      body.putInt(ROOT_COUNT_OFFSET, 1);
    }
    body.position(profile.checkInAddressOffset());
    return body.put(Addresses.encode(answerAddress)).put(Addresses.encode(ringAddress)).array();
  }

  public static CheckIn decode(WireProfile profile, byte[] body) throws WireFormatException {
    ByteBuffer fields =
        Frames.wrapExactly(body, profile.checkInBytes(), "a check-in of " + profile);
    int offset = profile.checkInAddressOffset();
    return new CheckIn(
        fields.getInt(0),
        fields.getInt(4),
        Addresses.decode(body, offset),
        Addresses.decode(body, offset + Addresses.BYTES));
  }
}
