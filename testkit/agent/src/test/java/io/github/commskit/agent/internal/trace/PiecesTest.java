package io.github.commskit.agent.internal.trace;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class PiecesTest {
  private static List<Long> limits(Integer... asked) {
    Pieces pieces = new Pieces(2);
    return Stream.of(asked).map(bytes -> pieces.limit("recv 3", bytes, 3)).toList();
  }

  @Test
  void aLongBufferGoesOnInHalvesAndTheNextBeginsInPieces() {
    assertThat(limits(38, 35, 32, 16, 8, 4, 1, 8)).containsExactly(3L, 3L, 16L, 8L, 4L, 3L, 3L, 3L);
  }

  @Test
  void aReaderThatAppendsToOneBufferGetsEachMessageInPiecesAtFirst() {
    assertThat(limits(4096, 4093, 4090, 4000, 3997)).containsExactly(3L, 3L, 2045L, 3L, 3L);
  }

  @Test
  void aReaderThatAlwaysOffersItsWholeBufferGetsOnlyPieces() {
    assertThat(limits(4096, 4096, 4096, 4096)).containsOnly(3L);
  }
}
