package io.github.commskit.internal.generate;

import io.github.commskit.Capability;
import io.github.commskit.internal.plan.Arguments;
import io.github.commskit.internal.plan.Setup;
import io.github.commskit.internal.plan.Step;
import io.github.commskit.internal.plan.Value;
import io.github.commskit.internal.plan.Verb;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;

/** The faults that generated plans have. A correct stack has an answer to each. */
final class FaultChoice {
  private static final List<String> HELD = List.of("send", "recv", "connect", "accept");
  private static final List<String> FAILED =
      List.of(
          "socket",
          "setsockopt",
          "bind",
          "listen",
          "getsockname",
          "connect",
          "connect",
          "accept",
          "accept",
          "send",
          "send",
          "recv",
          "recv");

  private FaultChoice() {}

  /** None, one or several kinds. */
  static List<Verb> some(Random random, Area area, Setup setup) {
    List<Verb> all =
        new ArrayList<>(
            List.of(
                Verb.STRAY,
                Verb.STRAY,
                Verb.STRAY,
                Verb.HOLD,
                Verb.HOLD,
                Verb.HOLD,
                Verb.FAIL,
                Verb.FAIL,
                Verb.FAIL,
                Verb.FREEZE,
                Verb.FREEZE,
                Verb.KILL,
                Verb.KILL_AT,
                Verb.INTERRUPT,
                Verb.SHORTEN,
                Verb.DESCRIPTORS,
                Verb.HOLD_SOCKETS));
    if (area.hostFaults() && setup.ranksPerHost() < setup.ranks()) {
      all.addAll(
          List.of(
              Verb.PARTITION,
              Verb.HOLD_HANDSHAKES,
              Verb.HOLD_HANDSHAKES,
              Verb.SILENCE_RESOLVER,
              area.stack().usesRdma() ? Verb.CUT_RDMA : Verb.LOSE));
    }
    if (area.stack().usesRdma()) {
      all.addAll(List.of(Verb.FAIL, Verb.FAIL, Verb.FAIL, Verb.MEMLOCK));
    }
    return Stream.generate(() -> Mix.pick(random, all))
        .limit(Mix.pick(random, List.of(0, 0, 1, 1, 1, 2, 2, 2, 3)))
        .toList();
  }

  static Step of(Verb verb, int rank, int peer, Random random, Area area) {
    Arguments none = Arguments.NONE;
    int nth = 1 + random.nextInt(2) * random.nextInt(4);
    return Step.of(
        rank,
        verb,
        switch (verb) {
          case STRAY -> stray(random, area);
          case HOLD ->
              random.nextBoolean()
                  ? none.with("CALL", Mix.pick(random, HELD))
                  : none.with("CALL", Mix.pick(random, HELD)).with("nth", nth);
          case KILL_AT -> none.with("CALL", Mix.pick(random, HELD)).with("nth", nth);
          case FAIL ->
              area.communicators() && random.nextInt(4) == 0
                  ? none.with("CALL", "gpu-alloc").with("nth", 1 + random.nextInt(8))
                  : area.stack().usesRdma() && random.nextInt(4) > 0
                      ? none.with("CALL", "verbs").with("nth", 1 + random.nextInt(12))
                      : none.with("CALL", Mix.pick(random, FAILED)).with("nth", nth);
          case MEMLOCK -> none.with("KIB", Mix.pick(random, List.of(0, 64, 1024)));
          case SHORTEN -> none.with("to", Mix.pick(random, List.of(3, 7, 50)));
          case DESCRIPTORS -> none.with("SPARE", random.nextInt(4));
          case PARTITION, CUT_RDMA, HOLD_HANDSHAKES -> none.with("from", peer);
          case LOSE -> none.with("PERCENT", 10);
          default -> none;
        });
  }

  private static Arguments stray(Random random, Area area) {
    String kind =
        Mix.pick(
            random,
            Value.STRAY.choices().stream()
                .filter(
                    word ->
                        area.stack().offers(Capability.WIRE)
                            || !Value.STRAYS_WITH_A_HANDSHAKE.contains(word))
                .toList());
    boolean silent = kind.equals("silent");
    return Arguments.NONE
        .with("STRAY", kind)
        .withFlag("late", !silent && random.nextInt(10) == 0)
        .withFlag("stay", !silent && random.nextInt(6) == 0);
  }
}
