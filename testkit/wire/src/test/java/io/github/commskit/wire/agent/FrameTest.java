package io.github.commskit.wire.agent;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.commskit.wire.Arbitrary;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class FrameTest {
  private final Arbitrary any = new Arbitrary(1);

  private Frame frame() {
    return new Frame(
        any.oneOf(List.of(Frame.Kind.values())), any.integer(), any.bytes(any.below(200)));
  }

  private static byte[] written(List<Frame> frames) throws IOException {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    for (Frame frame : frames) {
      frame.write(out);
    }
    return out.toByteArray();
  }

  private static DataInputStream streamOf(byte[] bytes) {
    return new DataInputStream(new ByteArrayInputStream(bytes));
  }

  @Test
  void framesSurviveAStreamThatGivesThemInPieces() throws IOException {
    for (int round = 0; round < 200; round++) {
      List<Frame> frames = any.upTo(6, this::frame);
      DataInputStream in =
          new DataInputStream(
              new ByteArrayInputStream(written(frames)) {
                @Override
                public synchronized int read(byte[] target, int offset, int length) {
                  return super.read(target, offset, Math.min(length, 1 + any.below(20)));
                }
              });
      for (Frame sent : frames) {
        Frame got = Frame.read(in).orElseThrow();
        assertThat(got.kind()).isEqualTo(sent.kind());
        assertThat(got.id()).isEqualTo(sent.id());
        assertThat(got.body()).isEqualTo(sent.body());
      }
      assertThat(Frame.read(in)).isEmpty();
    }
  }

  @Test
  void aFrameCutAnywhereIsNoCleanEnd() throws IOException {
    byte[] whole = written(List.of(new Frame(Frame.Kind.STDOUT, 3, "text")));
    for (int length = 1; length < whole.length; length++) {
      DataInputStream in = streamOf(Arrays.copyOf(whole, length));
      assertThatThrownBy(() -> Frame.read(in)).isInstanceOf(EOFException.class);
    }
  }

  @ParameterizedTest
  @CsvSource({"100, 0", "255, 0", "0, -1", "0, 67108865"})
  void refusesAnUnknownKindAndAnUnfitLength(int kind, int length) {
    byte[] header = ByteBuffer.allocate(9).put((byte) kind).putInt(1).putInt(length).array();

    assertThatThrownBy(() -> Frame.read(streamOf(header)))
        .hasMessage("not a frame of the agent's channel: kind " + kind + ", length " + length);
  }

  @Test
  void aDamagedFrameIsRefusedOrReadAsItStands() throws IOException {
    int refused = 0;
    for (int round = 0; round < 2000; round++) {
      byte[] bytes = any.damaged(written(List.of(frame())));
      Optional<Frame> read;
      try {
        read = Frame.read(streamOf(bytes));
      } catch (IOException e) {
        refused++;
        continue;
      }
      assertThat(bytes).startsWith(written(read.stream().toList()));
    }
    assertThat(refused).isBetween(1, 1999);
  }
}
