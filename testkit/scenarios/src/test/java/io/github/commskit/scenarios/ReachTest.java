package io.github.commskit.scenarios;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.commskit.SystemCallFault.Site;
import java.util.Iterator;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ReachTest {
  private static final Site BIND = new Site("bind", "socket 1", 1);
  private static final Site SEND = new Site("send", "socket 1", 2);

  private static Reach of(int reached, Site... missed) {
    Reach reach = new Reach();
    IntStream.rangeClosed(1, reached)
        .forEach(nth -> reach.add(new Site("setsockopt", "socket 9", nth), true));
    Stream.of(missed).forEach(site -> reach.add(site, false));
    return reach;
  }

  @Test
  void aCallThatEveryRunMakesMustBeHit() {
    assertThat(of(100, BIND, SEND).shortfall(() -> List.of(SEND)))
        .contains("no fault hit the send number 2 of socket 1, which every clean run makes");
  }

  @Test
  void aCallThatOneRunLacksMayBeMissed() {
    Iterator<List<Site>> runs = List.of(List.of(BIND), List.<Site>of()).iterator();

    assertThat(of(1, BIND).shortfall(runs::next)).isEmpty();
  }

  @Test
  void soMayAWaitAndALaterReadButNotTheFirst() {
    List<Site> timed = List.of(new Site("poll", "socket 1", 1), new Site("recv", "socket 1", 2));
    Site first = new Site("recv", "socket 1", 1);

    assertThat(of(2, timed.get(0), timed.get(1)).shortfall(() -> timed)).isEmpty();
    assertThat(of(2, first).shortfall(() -> List.of(first))).isPresent();
  }

  @Test
  void nothingExcusesMissingMostCalls() {
    assertThat(of(1, BIND, SEND).shortfall(List::of))
        .get()
        .asString()
        .startsWith("only 1 of its 3 calls came again");
  }
}
