package io.github.commskit.it;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.commskit.Fault;
import io.github.commskit.Host;
import io.github.commskit.PacketFault;
import io.github.commskit.SystemCallFault;
import io.github.commskit.internal.evidence.Event;
import io.github.commskit.internal.fault.HostFault;
import io.github.commskit.internal.fault.HostFault.Traffic;
import io.github.commskit.internal.run.StartedRuntime;
import io.github.commskit.internal.settings.SettingsReader;
import io.github.commskit.wire.agent.Observation;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;

/** Any two faults combine on real hosts, and undoing one leaves the other. */
class FaultPairsIT {
  private static final List<Integer> PEER = List.of(1);
  private static final HostFault RATE = new HostFault.Rate(1000);
  private static final HostFault DELAY = new HostFault.Delay(5);

  private final Map<HostFault, String> alone = new HashMap<>();
  private FaultBench bench;
  private String clean;
  private Path executable;

  /** One value of a fault. Its check throws unless it, and it alone, is in effect. */
  private record Value(
      String name, boolean onTheHost, Supplier<Fault> set, Consumer<Fault> check) {}

  /** Two values of one kind, which may be equal. */
  private record Kind(Value one, Value other) {}

  @AfterEach
  void close() {
    Optional.ofNullable(bench).ifPresent(FaultBench::close);
  }

  private void onSharedHosts(int count, boolean guests) {
    Tier.require(guests ? Tier.RDMA : Tier.CONTAINERS);
    bench = new FaultBench(closer -> SharedRuntimes.borrow(guests, closer), count, guests);
    clean = bench.look();
  }

  private Fault set(HostFault fault) {
    return bench.hosts().set(0, fault);
  }

  private Value host(HostFault fault, String sign) {
    Fault set = set(fault);
    alone.put(fault, bench.look());
    set.undo();
    assertThat(clean).doesNotContain(sign);
    assertThat(alone.get(fault)).contains(sign);
    return new Value(
        fault.toString(),
        true,
        () -> set(fault),
        unused -> assertThat(bench.look()).isEqualTo(alone.get(fault)));
  }

  private static Kind twice(Value value) {
    return new Kind(value, value);
  }

  private Kind rates() {
    return new Kind(host(RATE, "rate 1Mbit"), host(new HostFault.Rate(500), "rate 500Kbit"));
  }

  private Kind delays() {
    return new Kind(host(DELAY, "delay 5ms"), host(new HostFault.Delay(9), "delay 9ms"));
  }

  private List<Kind> hostKindsButDelay() {
    String from = "saddr " + bench.network(1).address();
    return List.of(
        twice(host(new HostFault.Cut(PEER, Traffic.ALL), from + " counter drop")),
        twice(host(new HostFault.Cut(PEER, Traffic.RDMA), from + " udp dport 4791")),
        twice(host(new HostFault.Cut(PEER, Traffic.ALL_TCP_BUT_SYN), from + " tcp flags")),
        twice(host(new HostFault.SilentArp(PEER), "arp operation request")),
        twice(host(new HostFault.SilentResolver(), "dport 53 counter drop")),
        new Kind(host(new HostFault.Loss(100), "numgen"), host(new HostFault.Loss(2), "{ 7, 57 }")),
        rates(),
        new Kind(
            host(new HostFault.Sysctl("net.core.somaxconn", "3"), "somaxconn:3\n"),
            host(new HostFault.Sysctl("net.core.somaxconn", "5"), "somaxconn:5\n")),
        new Kind(
            host(new HostFault.ExtraInterface("extra0", "192.0.2.1/24"), "192.0.2.1/24"),
            host(new HostFault.ExtraInterface("extra0", "192.0.2.2/24"), "192.0.2.2/24")),
        twice(host(new HostFault.Ipv6(), "address fd63:")),
        twice(host(new HostFault.NoIpv4(), "eth0 UP \n")),
        new Kind(
            host(new HostFault.OwnName("127.0.1.1"), "127.0.1.1 "),
            host(new HostFault.OwnName("127.0.1.2"), "127.0.1.2 ")));
  }

  private Value answering(String name, Supplier<Fault> set, String step, String answer) {
    return new Value(name, false, set, unused -> assertThat(bench.ask(step)).isEqualTo(answer));
  }

  private List<Kind> processKinds() {
    Tier.require(Tier.COMPILER);
    executable = Places.fresh("calls").resolve("calls");
    Path source = Places.MODULE.resolveSibling("testkit/core/src/test/resources/programs/calls.c");
    Shell.run("cc", "-o", executable.toString(), source.toString());
    // The program has six descriptors.
    return List.of(
        twice(new Value("freeze", false, () -> bench.process().freeze(), unused -> assertFrozen())),
        twice(new Value("hold", false, () -> bench.calls("listen").hold(), this::assertHolds)),
        twice(
            new Value("kill", false, () -> bench.calls("listen").kill(), unused -> assertKills())),
        twice(
            new Value(
                "copies",
                false,
                () -> bench.process().holdSocketCopies(),
                unused -> assertCopies())),
        twice(answering("fail", () -> bench.calls("poll").fail(), "poll", "poll=error")),
        twice(
            answering(
                "interrupt", () -> bench.calls("epoll_wait").interrupt(), "epoll", "epoll=EINTR")),
        new Kind(
            answering("shorten 3", () -> bench.calls("send").shorten(3), "send", "send=3"),
            answering("shorten 5", () -> bench.calls("send").shorten(5), "send", "send=5")),
        new Kind(
            answering("room for 2", () -> bench.process().limitDescriptors(2), "limit", "limit=8"),
            answering(
                "room for 4", () -> bench.process().limitDescriptors(4), "limit", "limit=10")));
  }

  private void assertFrozen() {
    assertThat(bench.program().isFrozen()).isTrue();
    assertThat(bench.program().handle().observe(Observation.Part.THREADS).threads())
        .isNotEmpty()
        .allMatch(thread -> "Tt".indexOf(thread.state()) >= 0);
  }

  private void assertHolds(Fault hold) {
    bench.tell("listen");
    bench.await("the held call", () -> ((SystemCallFault) hold).hits() == 1);
    assertFrozen();
    hold.undo();
    assertThat(bench.answer()).isEqualTo("listen=0");
  }

  private void assertKills() {
    bench.tell("listen");
    bench.await("the kill", bench.program()::hasExited);
    assertThat(bench.program().wasKilledByAFault()).isTrue();
  }

  private void assertCopies() {
    bench.program().kill();
    assertThat(listensOnLoopback()).isTrue();
  }

  private boolean listensOnLoopback() {
    return bench
        .network(0)
        .read("tcp")
        .lines()
        .anyMatch(row -> row.matches(".*: 0100007F:\\S+ \\S+ 0A .*"));
  }

  /** Sets both, undoes one, and checks the other; then undoes that too. */
  private void check(Value first, Value second, boolean firstIsUndoneFirst) {
    boolean needsProgram = !first.onTheHost() || !second.onTheHost();
    String usualLimit = "";
    if (needsProgram) {
      bench.start(executable);
      usualLimit = bench.ask("limit");
    }
    List<Fault> both = List.of(first.set().get(), second.set().get());
    int staying = firstIsUndoneFirst ? 1 : 0;
    both.get(1 - staying).undo();
    List.of(first, second).get(staying).check().accept(both.get(staying));
    both.get(staying).undo();

    if (first.onTheHost() || second.onTheHost()) {
      assertThat(bench.look()).isEqualTo(clean);
    }
    if (needsProgram && (bench.program().wasKilled() || bench.program().hasExited())) {
      bench.await("the sockets to close", () -> !listensOnLoopback());
    } else if (needsProgram) {
      assertThat(bench.program().isFrozen()).isFalse();
      assertThat(Stream.of("listen", "poll", "epoll", "send", "limit").map(bench::ask))
          .containsExactly("listen=0", "poll=1", "epoll=1", "send=64", usualLimit);
    }
  }

  private Stream<DynamicTest> pairs(
      List<Kind> firsts, List<Kind> seconds, boolean firstIsUndoneFirst) {
    return firsts.stream()
        .flatMap(
            first ->
                seconds.stream()
                    .flatMap(
                        second ->
                            first.equals(second) && !first.one().equals(first.other())
                                ? Stream.of(
                                    List.of(first.one(), first.other()),
                                    List.of(first.other(), first.one()))
                                : Stream.of(List.of(first.one(), second.other()))))
        .map(
            pair ->
                DynamicTest.dynamicTest(
                    pair.get(0).name()
                        + ", then "
                        + pair.get(1).name()
                        + (firstIsUndoneFirst ? "; the first undone first" : ""),
                    () -> {
                      try {
                        check(pair.get(0), pair.get(1), firstIsUndoneFirst);
                      } finally {
                        bench.faults().close();
                      }
                    }));
  }

  private Stream<DynamicTest> inEitherOrder(List<Kind> firsts, List<Kind> seconds) {
    return Stream.concat(pairs(firsts, seconds, true), pairs(firsts, seconds, false));
  }

  @TestFactory
  Stream<DynamicTest> everyPairInEitherOrderTheEarlierUndoneFirst() {
    return everyPair(true);
  }

  @TestFactory
  @Tag("sweep")
  Stream<DynamicTest> everyPairInEitherOrderTheLaterUndoneFirst() {
    return everyPair(false);
  }

  private Stream<DynamicTest> everyPair(boolean firstIsUndoneFirst) {
    onSharedHosts(2, false);
    List<Kind> all = Stream.concat(hostKindsButDelay().stream(), processKinds().stream()).toList();
    assertThat(
            Stream.concat(alone.keySet().stream(), Stream.of(DELAY))
                .<Class<?>>map(Object::getClass))
        .containsAll(List.of(HostFault.class.getPermittedSubclasses()));
    return pairs(all, all, firstIsUndoneFirst);
  }

  /** Only guests are sure to have netem. */
  @TestFactory
  Stream<DynamicTest> delaysWithRatesInAGuest() {
    onSharedHosts(1, true);
    List<Kind> queues = List.of(delays(), twice(host(RATE, "rate 1Mbit")));
    Fault rate = set(RATE);
    Fault delay = set(DELAY);
    assertThat(bench.look()).contains("delay 5ms", "rate 1Mbit");
    List.of(rate, delay).forEach(Fault::undo);
    return pairs(queues, queues, true);
  }

  @TestFactory
  @Tag("sweep")
  Stream<DynamicTest> aDelayWithEveryKindInGuests() {
    onSharedHosts(2, true);
    List<Kind> delays = List.of(delays());
    List<Kind> others =
        Stream.concat(hostKindsButDelay().stream(), processKinds().stream()).toList();
    return Stream.of(
            inEitherOrder(delays, delays),
            inEitherOrder(delays, others),
            inEitherOrder(others, delays))
        .flatMap(tests -> tests);
  }

  /** Sends a datagram from the second host to the first. */
  private void sendTo(String address) {
    bench.network(1).run("bash", "-c", "echo > /dev/udp/" + address + "/9");
  }

  @Test
  void aFaultKeepsCountingWhileOthersComeAndGo() {
    onSharedHosts(2, false);
    PacketFault rate = bench.hosts().set(1, RATE);
    sendTo(bench.hosts().of(0).address());
    bench.await("a packet", () -> rate.packets() > 0);
    long before = rate.packets();
    bench.hosts().set(1, new HostFault.Rate(500)).undo();
    assertThat(rate.packets()).isGreaterThanOrEqualTo(before);

    PacketFault cut = bench.hosts().set(0, new HostFault.Cut(PEER, Traffic.ALL));
    List.of(0, 1).forEach(rank -> bench.hosts().of(rank).useIpv6());
    long dropped = cut.packets();
    sendTo(bench.hosts().of(0).address());
    bench.await("a dropped IPv6 packet", () -> cut.packets() > dropped);
    assertThat(rate.packets()).isGreaterThan(before);
  }

  @Test
  void aWrongSysctlIsTheScenariosMistakeAndChangesNothing() {
    onSharedHosts(1, false);
    Host host = bench.hosts().of(0);
    host.setSysctl("net.core.somaxconn", "3");
    String before = bench.look();

    assertThatThrownBy(() -> host.setSysctl("net.core.somaxcon", "1"))
        .isInstanceOf(IllegalArgumentException.class)
        .hasMessageContaining("did you mean net.core.somaxconn?");
    for (String value : List.of("one", "", "-1", "4 5")) {
      assertThatThrownBy(() -> host.setSysctl("net.core.somaxconn", value))
          .isInstanceOf(IllegalArgumentException.class)
          .hasMessageContaining("does not take `" + value + "` for net.core.somaxconn");
    }
    assertThat(bench.look()).isEqualTo(before);
    bench.faults().close();
    assertThat(bench.look()).isEqualTo(clean);
  }

  @Test
  void theNamesThatTheKitSetsUpAreNoFaultAndOutlastOne() {
    onSharedHosts(2, false);
    Fault ownName = bench.hosts().of(0).mapOwnName("127.0.1.1");
    assertThat(bench.hosts().nameEachOther()).isEmpty();
    assertThat(bench.look()).contains("127.0.1.1 ");
    ownName.undo();

    String peer = bench.network(1).address() + " " + bench.hosts().of(1).name();
    assertThat(bench.look()).contains(peer).doesNotContain("127.0.1.1 ");
    assertThat(bench.timeline().since(0)).filteredOn(Event::isFault).hasSize(1);
    bench.faults().close();
    assertThat(bench.look()).isEqualTo(clean);
  }

  /** Only a new container's interface has to make room for one that is to be listed first. */
  @Test
  void faultsOutlastTheFirstExtraInterfaceOfAContainer() {
    Tier.require(Tier.CONTAINERS);
    Map<String, String> properties =
        Map.of(
            "comms.runtime",
            "container",
            "comms.baseDirectory",
            Places.fresh("new container").toString());
    bench =
        new FaultBench(
            closer ->
                StartedRuntime.start(
                    SettingsReader.read(properties, System.getenv()), line -> {}, closer),
            1,
            false);
    clean = bench.look();
    Stream.of(
            RATE,
            new HostFault.Ipv6(),
            new HostFault.NoIpv4(),
            new HostFault.Loss(5),
            new HostFault.Sysctl("net.ipv4.neigh.eth0.app_solicit", "7"))
        .forEach(this::set);
    String before = bench.look();

    Fault extra = set(new HostFault.ExtraInterface("extra0", "192.0.2.1/24"));
    assertThat(bench.network(0).run("ip", "-o", "link")).contains("2: extra0");
    extra.undo();

    assertThat(bench.look()).isEqualTo(before);
    bench.faults().close();
    assertThat(bench.look()).isEqualTo(clean);
  }
}
