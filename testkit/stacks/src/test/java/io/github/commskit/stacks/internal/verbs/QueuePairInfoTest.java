package io.github.commskit.stacks.internal.verbs;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import java.io.IOException;
import java.util.HexFormat;
import org.junit.jupiter.api.Test;

class QueuePairInfoTest {
  private static final byte[] GID = HexFormat.of().parseHex("00000000000000000000ffff0a090001");

  @Test
  void survivesTheWire() throws IOException {
    QueuePairInfo sent = new QueuePairInfo(17, 0xabcdef, 3, -5, 0x7f00_1234_5678L, GID);

    assertThat(QueuePairInfo.decode(sent.encode())).usingRecursiveComparison().isEqualTo(sent);
  }

  @Test
  void namesTheFieldThatIsOutOfRange() {
    assertRefused(new byte[3], "bad length: 3");
    assertRefused(new QueuePairInfo(1 << 24, 0, 3, 0, 0, GID).encode(), "bad queue pair number");
    assertRefused(new QueuePairInfo(17, -1, 3, 0, 0, GID).encode(), "bad packet number: -1");
    assertRefused(new QueuePairInfo(17, 0, 6, 0, 0, GID).encode(), "bad MTU code: 6");
  }

  private static void assertRefused(byte[] frame, String words) {
    assertThatIOException()
        .isThrownBy(() -> QueuePairInfo.decode(frame))
        .withMessageContaining(words);
  }
}
