package io.github.commskit.scenarios;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.commskit.SystemCallFault.Site;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class MidpointTest {
  /** Each number is the calls from the first use of one socket to that of the next. */
  private static Optional<List<Integer>> of(int... stretches) {
    List<Site> sites =
        IntStream.range(0, stretches.length)
            .boxed()
            .flatMap(
                socket ->
                    IntStream.rangeClosed(1, stretches[socket])
                        .mapToObj(nth -> new Site("send", "socket " + socket, nth)))
            .toList();
    return Midpoint.among(sites, 0, false).map(found -> List.of(found.fromSocket(), found.nth()));
  }

  @Test
  void theMiddleIsThatOfTheWork() {
    assertThat(of(100)).contains(List.of(1, 51));
    assertThat(of(4, 100, 10)).as("with one more connection at the end").contains(List.of(2, 51));
    assertThat(of(150, 100, 3)).as("after a long rendezvous").contains(List.of(2, 51));
    assertThat(of(7, 7, 7)).isEmpty();
  }
}
