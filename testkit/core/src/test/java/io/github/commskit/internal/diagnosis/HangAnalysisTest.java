package io.github.commskit.internal.diagnosis;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.commskit.internal.evidence.Place;
import io.github.commskit.wire.agent.Endpoint;
import io.github.commskit.wire.agent.Observation;
import io.github.commskit.wire.agent.Observation.Descriptor;
import io.github.commskit.wire.agent.Observation.ProcessState;
import io.github.commskit.wire.agent.Observation.SocketState;
import io.github.commskit.wire.agent.ProcessDump.ThreadDump;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.junit.jupiter.api.Test;

class HangAnalysisTest {
  private static final int SOCKET = 5;
  private static final Endpoint STRAY = new Endpoint("10.0.0.99", 1);
  private static final Frame SDK = named("comms_serve");
  private static final Frame THREAD_START = named("start_thread");

  private final List<ThreadStack> threads = new ArrayList<>();
  private final Map<Integer, Observation> ranks = new HashMap<>();

  private static Frame named(String function) {
    return new Frame(function, "/lib/libstack.so.1", 0, Optional.empty());
  }

  private static Frame unnamed(int length, int offset) {
    return new Frame(
        "",
        "/lib/libstack.so.1",
        0,
        Optional.empty(),
        Optional.of(new Frame.Position(length, offset)));
  }

  private static Endpoint endOf(int rank) {
    return new Endpoint("10.0.0." + rank, 1);
  }

  /** A thread that is in no call spins. A read waits for the rank's one socket. */
  private void thread(int rank, String call, Frame... frames) {
    List<Integer> awaited = call.equals("recv") ? List.of(SOCKET) : List.of();
    ThreadDump dump = new ThreadDump(1, "", List.of(), 0, "", call, awaited, !call.isEmpty());
    threads.add(new ThreadStack(rank, rank, 0, dump, new NativeStack(List.of(frames))));
  }

  private void socket(int rank, Endpoint peer, int unread) {
    SocketState state = new SocketState("tcp", endOf(rank), peer, "ESTABLISHED", 0, unread, 0);
    Observation.Task task = new Observation.Task(rank, 0, "", 'S', null, "");
    List<Descriptor> open = List.of(new Descriptor(SOCKET, "socket:[1]", "TCP", state));
    ranks.put(
        rank, new Observation(List.of(new ProcessState(task, open, List.of(), List.of(), 0, 0))));
  }

  private HangAnalysis analysis(int accused) {
    return new HangAnalysis(threads, ranks, Set.of(STRAY), accused);
  }

  /** Which rank was missed first, and the order of the threads, are matters of timing. */
  private Place place() {
    Place place = analysis(0).diagnose().place().orElseThrow();
    Collections.reverse(threads);
    assertThat(analysis(1).diagnose().place()).contains(place);
    return place;
  }

  @Test
  void aWaitForAStrayComesBeforeAllElse() {
    thread(0, "recv", named("read_hello"), THREAD_START);
    socket(0, STRAY, 0);
    thread(1, "sleep", named("retry"), SDK);

    assertThat(place().code()).startsWith("waits for a stray in read_hello");
  }

  @Test
  void aLookUpOfANameComesBeforeOtherWaits() {
    thread(0, "sleep", named("retry"), SDK);
    thread(
        1,
        "poll",
        new Frame("getaddrinfo", "/lib/libc.so.6", 0, Optional.empty()),
        named("resolve"),
        SDK);

    assertThat(place().code()).startsWith("waits for the name server in resolve");
  }

  @Test
  void theOthersWaitForTheRankThatIsOffTheNetwork() {
    thread(0, "recv", named("gather"), SDK);
    thread(1, "futex", named("take_lock"), SDK);
    thread(2, "recv", named("gather"), SDK);

    assertThat(place().key()).isEqualTo("take_lock");
    assertThat(analysis(0).diagnose().lines())
        .containsExactly(
            "the others wait for rank 1, which waits in take_lock (libstack.so.1)",
            "ranks 0 and 2: waits in gather (libstack.so.1)");
  }

  @Test
  void ofTwoRanksOffTheNetworkItIsTheOneWithUnreadInput() {
    thread(0, "sleep", named("a_pause"), SDK);
    socket(0, endOf(1), 0);
    thread(1, "", named("busy"), SDK);
    socket(1, endOf(0), 8);

    assertThat(place().code()).startsWith("spins in busy");
  }

  @Test
  void aChainOfWaitsEndsAtTheRankThatWaitsForNoOther() {
    thread(0, "recv", named("a_gather"), SDK);
    socket(0, endOf(1), 0);
    thread(1, "recv", named("read_from_nobody"), SDK);
    socket(1, endOf(7), 0);

    assertThat(place().key()).isEqualTo("read_from_nobody");
  }

  @Test
  void aBackgroundThreadThatWaitsIsShownButIsNoPlace() {
    thread(0, "futex", named("worker"), THREAD_START);

    assertThat(analysis(0).diagnose().lines())
        .singleElement()
        .asString()
        .contains("a thread waits");
    assertThat(analysis(0).diagnose().place()).isEmpty();
  }

  @Test
  void ranksThatAllWaitOnTheNetworkProveNothingOnceOneHasGivenUp() {
    thread(0, "recv", named("gather"), SDK);
    thread(1, "recv", named("gather"), SDK);

    assertThat(place().key()).isEqualTo("gather");
    assertThat(analysis(0).diagnoseIfClear()).isEqualTo(Diagnosis.NONE);
  }

  @Test
  void inAStrippedLibraryThePlaceIsThatOfTheRankAtFault() {
    thread(0, "recv", unnamed(40, 9), named("join"), SDK);
    thread(1, "sleep", unnamed(90, 30), named("join"), SDK);

    assertThat(place().key()).isEqualTo("libstack<join");
    assertThat(place().detail()).startsWith("90+30<");
  }

  @Test
  void whereAThreadSpinsWithinItsFunctionDoesNotMatter() {
    thread(0, "", unnamed(90, 30), unnamed(200, 17), SDK);

    assertThat(place().detail()).isEqualTo("90<200+17");
  }
}
