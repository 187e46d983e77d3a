package io.github.commskit.internal.generate;

import io.github.commskit.Capability;
import io.github.commskit.internal.plan.Setup;
import io.github.commskit.internal.plan.Verb;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.stream.Stream;

/**
 * The taste of one plan. Each plan leaves most things out, so that what it has comes often enough
 * to meet itself: a second send of one pair, or a close after a close.
 *
 * @param moves each as often as its weight
 * @param lasting the faults that the ranks of the focus have from the start
 * @param silentPeers whether a stray waits at each new listener
 * @param aimed how likely a request is to get faults of its own
 * @param focus the two ranks that take most steps
 * @param scattered how likely the ranks of a collective are to enter it one by one
 * @param connectsLate how likely a listener is to get its connection only after other steps
 * @param impatient how likely a waiting request is to be given up
 * @param readsLate whether messages pile up
 * @param completes whether the plan ends by taking all that waits
 */
record Mix(
    List<Move> moves,
    List<Verb> faults,
    List<Verb> lasting,
    boolean silentPeers,
    double aimed,
    List<Integer> sizes,
    int tags,
    List<Integer> focus,
    int length,
    double scattered,
    double connectsLate,
    double impatient,
    boolean readsLate,
    boolean completes,
    boolean nonblocking) {
  /** What a plan can do next. */
  enum Move {
    JOB,
    COLLECTIVE,
    GROUP,
    MESSAGE,
    RECEIVE,
    ABORT,
    LEAVE,
    LEAVE_ALL,
    EXCHANGE,
    SPLIT,
    SHRINK,
    ASK,
    ENQUEUE,
    LINK,
    WRITE,
    READ,
    CLOSE,
    CONNECT_AGAIN,
    FINALIZE,
    ADVANCE,
    REPEAT,
    FAULT
  }

  private static final List<Move> OF_JOBS =
      List.of(
          Move.COLLECTIVE,
          Move.GROUP,
          Move.MESSAGE,
          Move.RECEIVE,
          Move.ABORT,
          Move.LEAVE,
          Move.LEAVE_ALL);
  private static final List<Move> OF_COMMUNICATORS =
      List.of(
          Move.COLLECTIVE,
          Move.EXCHANGE,
          Move.SPLIT,
          Move.SHRINK,
          Move.ASK,
          Move.ENQUEUE,
          Move.ABORT,
          Move.LEAVE,
          Move.LEAVE_ALL);
  private static final List<Move> OF_LINKS =
      List.of(Move.WRITE, Move.READ, Move.CLOSE, Move.CONNECT_AGAIN, Move.FINALIZE);

  /** These end what others need, so fewer plans have them, and those have them less often. */
  private static final Set<Move> ENDING =
      Set.of(
          Move.ABORT,
          Move.LEAVE,
          Move.LEAVE_ALL,
          Move.ENQUEUE,
          Move.CONNECT_AGAIN,
          Move.RECEIVE,
          Move.READ,
          Move.FINALIZE);

  private static final List<Integer> SMALL = List.of(1, 8, 40, 64, 64, 500);
  private static final List<Integer> ANY =
      List.of(0, 1, 8, 64, 64, 1000, 4096, 5000, 70_000, 200_000);

  static Mix choose(Random random, Area area, Setup setup) {
    List<Verb> faults = FaultChoice.some(random, area, setup);
    List<Verb> lasting = FaultChoice.lasting(random, area, setup);
    // Such a plan has no fault that excuses an error, and gives nothing up, so it demands the most.
    boolean orderly = faults.stream().allMatch(Verb.HOLD::equals) && random.nextBoolean();
    List<Move> moves = new ArrayList<>(Collections.nCopies(4 + random.nextInt(6), Move.ADVANCE));
    if (area.links()) {
      add(moves, Move.LINK, OF_LINKS, orderly, random);
    }
    if (area.hasJobs() && (!area.links() || random.nextInt(5) == 0)) {
      add(moves, Move.JOB, area.communicators() ? OF_COMMUNICATORS : OF_JOBS, orderly, random);
    }
    moves.addAll(Collections.nCopies(random.nextInt(4), Move.REPEAT));
    moves.addAll(Collections.nCopies(faults.isEmpty() ? 0 : random.nextInt(4), Move.FAULT));
    List<Integer> ranks = new ArrayList<>(setup.all());
    Collections.shuffle(ranks, random);
    List<Integer> sizes =
        Stream.concat(lasting.stream(), faults.stream()).anyMatch(Draft.SLOW_THE_LINK::contains)
                || area.stack().usesRdma()
            ? SMALL
            : ANY;

    return new Mix(
        moves,
        faults,
        lasting,
        !faults.isEmpty() && !orderly && random.nextInt(4) == 0,
        pick(random, List.of(0.15, 0.3, 0.5)),
        Stream.generate(() -> pick(random, sizes)).limit(1 + random.nextInt(3)).toList(),
        1 + random.nextInt(2) * random.nextInt(3),
        ranks.subList(0, Math.min(2, ranks.size())),
        6 + random.nextInt(20),
        orderly ? 0 : pick(random, List.of(0.0, 0.2, 0.6)),
        pick(random, List.of(0.0, 0.3, 0.8)),
        orderly ? 0 : pick(random, List.of(0.0, 0.0, 0.2)),
        random.nextBoolean(),
        orderly || random.nextInt(3) > 0,
        // More of these, since a rank that is stuck in a blocking call may need a new process.
        area.communicators()
            && area.stack().offers(Capability.NONBLOCKING)
            && random.nextInt(3) > 0);
  }

  private static void add(
      List<Move> moves, Move making, List<Move> using, boolean orderly, Random random) {
    moves.addAll(Collections.nCopies(1 + random.nextInt(2), making));
    for (Move move : using) {
      boolean ending = ENDING.contains(move);
      if (!(orderly && ending) && random.nextInt(100) < (ending ? 30 : 60)) {
        moves.addAll(Collections.nCopies(1 + random.nextInt(ending ? 2 : 6), move));
      }
    }
  }

  static <T> T pick(Random random, List<T> items) {
    return items.get(random.nextInt(items.size()));
  }
}
