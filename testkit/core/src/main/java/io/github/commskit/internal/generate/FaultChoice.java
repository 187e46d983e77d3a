package io.github.commskit.internal.generate;

import io.github.commskit.Capability;
import io.github.commskit.internal.plan.Arguments;
import io.github.commskit.internal.plan.Setup;
import io.github.commskit.internal.plan.Step;
import io.github.commskit.internal.plan.Value;
import io.github.commskit.internal.plan.Verb;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;

/** The faults that generated plans have. A correct stack has an answer to each. */
final class FaultChoice {
  /**
   * A request may stop anywhere in the pieces that it sends, and is taken to have up to so many.
   */
  static final int MOST_PIECES = 8;

  private static final int ONLY_RACES = -1;
  private static final List<String> TO_LISTEN =
      List.of("socket", "setsockopt", "bind", "listen", "getsockname");
  private static final List<String> TO_CALL = List.of("connect", "send", "send", "recv");
  private static final List<String> TO_ANSWER = List.of("accept", "accept", "recv", "send");

  /** A stack may try again after these, which it does not after the usual errors of a shortage. */
  private static final Map<String, List<String>> OF_THE_NETWORK =
      Map.of(
          "connect", List.of("ECONNREFUSED", "ETIMEDOUT", "EHOSTUNREACH"),
          "accept", List.of("ECONNABORTED"),
          "send", List.of("ECONNRESET", "ETIMEDOUT"));

  /** They excuse nothing, so any number of them can be in force while each answer is checked. */
  static final List<Verb> HARMLESS = List.of(Verb.SHORTEN, Verb.INTERRUPT, Verb.SILENCE_RESOLVER);

  /**
   * Where a fault goes.
   *
   * @param calls those that the rank is likely to make next
   * @param onALink whether it is a read or a write of a link, which is only a few calls
   */
  record Target(int rank, int peer, List<String> calls, boolean onALink) {
    Target(int rank, int peer, List<String> calls) {
      this(rank, peer, calls, false);
    }

    static Target anywhere(int rank, int peer) {
      return new Target(rank, peer, Stream.of(TO_CALL, TO_ANSWER).flatMap(List::stream).toList());
    }

    /** One of the two ends of what the request does. */
    static Target of(Verb request, int rank, int peer, boolean atTheRank) {
      boolean calls =
          atTheRank
              != List.of(Verb.ACCEPT, Verb.READ, Verb.READ_BATCH, Verb.RECV).contains(request);
      boolean onALink =
          List.of(Verb.WRITE, Verb.WRITE_BATCH, Verb.READ, Verb.READ_BATCH).contains(request);
      List<String> made =
          switch (request) {
            case WRITE, WRITE_BATCH, READ, READ_BATCH -> List.of(calls ? "send" : "recv");
            case LISTEN, ROOT -> TO_LISTEN;
            case CONNECT, ACCEPT, SEND, RECV -> calls ? TO_CALL : TO_ANSWER;
            default -> anywhere(rank, peer).calls;
          };
      return new Target(atTheRank ? rank : peer, atTheRank ? peer : rank, made, onALink);
    }

    /** A stray and a lost handshake are for the end that listens. */
    Target forFault(Verb fault) {
      boolean atAListener = fault == Verb.STRAY || fault == Verb.HOLD_HANDSHAKES;
      return atAListener && calls.equals(TO_CALL)
          ? new Target(/* rank= */ peer, /* peer= */ rank, TO_ANSWER)
          : this;
    }
  }

  private FaultChoice() {}

  /** None, one or several kinds. */
  static List<Verb> some(Random random, Area area, Setup setup) {
    List<Verb> all = new ArrayList<>();
    Stream.of(Verb.STRAY, Verb.HOLD, Verb.FAIL)
        .forEach(verb -> all.addAll(Collections.nCopies(5, verb)));
    all.addAll(
        List.of(
            Verb.FREEZE,
            Verb.FREEZE,
            Verb.KILL,
            Verb.KILL_AT,
            Verb.INTERRUPT,
            Verb.SHORTEN,
            Verb.DESCRIPTORS,
            Verb.HOLD_SOCKETS));
    if (hasHosts(area, setup)) {
      all.addAll(
          List.of(
              Verb.PARTITION,
              Verb.HOLD_HANDSHAKES,
              Verb.HOLD_HANDSHAKES,
              area.stack().usesRdma() ? Verb.CUT_RDMA : Verb.LOSE));
    }
    if (area.stack().usesRdma()) {
      all.addAll(List.of(Verb.FAIL, Verb.FAIL, Verb.FAIL, Verb.MEMLOCK));
    }
    int count = Mix.pick(random, List.of(0, ONLY_RACES, ONLY_RACES, 1, 1, 1, 2, 2, 2, 3));
    return count == ONLY_RACES
        ? List.of(Verb.HOLD)
        : Stream.generate(() -> Mix.pick(random, all)).limit(count).toList();
  }

  /** The kinds that are in force for a whole plan. Most plans have none, since each costs time. */
  static List<Verb> lasting(Random random, Area area, Setup setup) {
    return random.nextInt(6) > 0
        ? List.of()
        : HARMLESS.stream()
            .filter(
                verb ->
                    random.nextInt(3) > 0
                        && (verb.kind() != Verb.Kind.HOST || hasHosts(area, setup)))
            .toList();
  }

  private static boolean hasHosts(Area area, Setup setup) {
    return area.hostFaults() && setup.ranksPerHost() < setup.ranks();
  }

  static Step of(Verb verb, Target target, Random random, Area area) {
    Arguments none = Arguments.NONE;
    int nth = Mix.pick(random, List.of(1, 1, 2, 2, 1 + random.nextInt(4), 1 + random.nextInt(8)));
    Arguments call = none.with("CALL", Mix.pick(random, target.calls()));
    boolean inPieces = call.text("CALL").matches("send|recv") && !target.onALink();
    Arguments placed = call.with("nth", inPieces ? 1 + random.nextInt(MOST_PIECES) : nth);

    return Step.of(
        target.rank(),
        verb,
        switch (verb) {
          case STRAY -> stray(random, area);
          case HOLD -> hold(placed, target, random);
          case KILL_AT -> placed;
          case FAIL -> failure(placed, nth, random, area);
          case MEMLOCK -> none.with("KIB", Mix.pick(random, List.of(0, 64, 1024)));
          case SHORTEN -> none.with("to", Mix.pick(random, List.of(3, 3, 7, 50)));
          case DESCRIPTORS -> none.with("SPARE", random.nextInt(4));
          case PARTITION, CUT_RDMA, HOLD_HANDSHAKES -> none.with("from", target.peer());
          case LOSE -> none.with("PERCENT", 10);

          default -> none;
        });
  }

  /** Most races need a message that is half sent. */
  private static Arguments hold(Arguments usual, Target target, Random random) {
    return target.calls().contains("send") && random.nextBoolean()
        ? Arguments.NONE.with("CALL", "send").with("nth", 2 + random.nextInt(6))
        : usual;
  }

  private static Arguments failure(Arguments usual, int early, Random random, Area area) {
    if (area.communicators() && random.nextInt(4) == 0) {
      return Arguments.NONE.with("CALL", "gpu-alloc").with("nth", 1 + random.nextInt(8));
    } else if (area.stack().usesRdma() && random.nextInt(4) > 0) {
      return Arguments.NONE.with("CALL", "verbs").with("nth", 1 + random.nextInt(12));
    }
    if (random.nextInt(6) == 0) {
      return usual.with("CALL", Mix.pick(random, TO_LISTEN)).with("nth", early);
    }
    List<String> errors = OF_THE_NETWORK.getOrDefault(usual.text("CALL"), List.of());
    return errors.isEmpty() || random.nextBoolean()
        ? usual
        : usual.with("with", Mix.pick(random, errors));
  }

  /** One that stays is the only kind that is still there when the next thing happens. */
  private static Arguments stray(Random random, Area area) {
    String kind =
        random.nextInt(4) == 0
            ? "silent"
            : Mix.pick(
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
        .withFlag("stay", !silent && random.nextInt(4) == 0);
  }
}
