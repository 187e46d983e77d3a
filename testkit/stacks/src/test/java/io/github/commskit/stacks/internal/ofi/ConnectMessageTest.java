package io.github.commskit.stacks.internal.ofi;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import io.github.commskit.wire.nccl.Addresses;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.Arrays;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ConnectMessageTest {
  private static final byte[] NAME =
      Arrays.copyOf(
          Addresses.encode(new InetSocketAddress(InetAddress.getLoopbackAddress(), 4000)),
          Handle.NAME_BYTES);

  @Test
  void carriesTheSenderAndItsRails() throws IOException {
    ConnectMessage sent = new ConnectMessage(new Handle(NAME, Handle.LARGEST_TAG), new Rails(4, 2));

    ConnectMessage received = ConnectMessage.decode(sent.encode());

    assertThat(received).usingRecursiveComparison().isEqualTo(sent);
    assertThat(received.sender().controlTag()).isGreaterThan(Handle.LARGEST_TAG);
  }

  @ParameterizedTest
  @ValueSource(longs = {0, -1, Handle.LARGEST_TAG + 1})
  void refusesATagOutOfRange(long tag) {
    assertRefused(new Handle(NAME, tag).encode(), "tag " + tag + " is outside");
  }

  @Test
  void refusesAnotherDeviceAndAShortHandle() {
    byte[] handle = new Handle(NAME, 1).encode();
    handle[64] = 3;

    assertRefused(handle, "names device 3");
    assertRefused(Arrays.copyOf(handle, 4), "has 4 bytes");
  }

  @Test
  void namesTheRailCountThatDiffers() throws IOException {
    Rails own = Rails.of(Map.of("COMMS_CONTROL_RAILS", "2"));

    own.requireSame(new Rails(1, 2));
    assertThatIOException()
        .isThrownBy(() -> own.requireSame(new Rails(4, 2)))
        .withMessage("the peer's data rail count is 4, and this rank's is 1");
    assertThatIOException()
        .isThrownBy(() -> own.requireSame(new Rails(1, 1)))
        .withMessage("the peer's control rail count is 1, and this rank's is 2");
  }

  @ParameterizedTest
  @ValueSource(strings = {"0", "two", ""})
  void refusesABadRailCount(String count) {
    assertThatIOException()
        .isThrownBy(() -> Rails.of(Map.of("COMMS_DATA_RAILS", count)))
        .withMessageStartingWith("COMMS_DATA_RAILS must be a rail count");
  }

  private static void assertRefused(byte[] handle, String words) {
    assertThatIOException().isThrownBy(() -> Handle.decode(handle)).withMessageContaining(words);
  }
}
