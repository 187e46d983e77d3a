package io.github.commskit.internal.outcome;

import io.github.commskit.FailureKind;
import io.github.commskit.internal.KitException;
import io.github.commskit.internal.evidence.Failure;
import io.github.commskit.internal.evidence.Place;
import io.github.commskit.internal.time.Delay;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** Facts for tests: named ones, and seeded ones. */
public final class SomeFacts {
  public static final Fact TROUBLE = new Fact.Trouble(new KitException("no agent"));

  private static final Duration HARMFUL = Duration.ofSeconds(2);
  static final Delay BUSY = new Delay(HARMFUL, Duration.ZERO, Duration.ZERO, HARMFUL);
  static final Delay STOPPED = new Delay(HARMFUL, HARMFUL, HARMFUL, HARMFUL);
  static final Delay STOPPED_IN_A_LOOP = new Delay(HARMFUL, HARMFUL, Duration.ZERO, HARMFUL);

  private SomeFacts() {}

  public static Fact.Failed failed(FailureKind kind, String function) {
    return failed(kind, function, Delay.NONE);
  }

  static Fact.Failed failed(FailureKind kind, String function, Delay delay) {
    return failed(kind, new Place(function, "in " + function, List.of()), delay);
  }

  public static Fact.Failed failed(FailureKind kind, Place place, Delay delay) {
    return new Fact.Failed(
        Failure.at(place, kind, "rank 1 failed in " + place.key()),
        delay,
        false,
        new AssertionError());
  }

  public static Fact ended(Reason reason) {
    return new Fact.NotChecked(reason, "for the reason " + reason);
  }

  public static <T> T pick(Random random, List<T> items) {
    return items.get(random.nextInt(items.size()));
  }

  /** Of few places, so that findings meet. */
  public static Fact.Failed anyFailure(Random random) {
    return failed(
        pick(random, List.of(FailureKind.values())),
        pick(random, List.of("accept", "connect")),
        pick(random, List.of(Delay.NONE, Delay.NONE, BUSY, STOPPED)));
  }

  public static Fact any(Random random) {
    return switch (random.nextInt(8)) {
      case 0 -> TROUBLE;
      case 1, 2 -> ended(pick(random, List.of(Reason.values())));
      case 3 -> new Fact.RunAlone(anyFacts(random));
      case 4 -> new Fact.SeenElsewhere(anyFailure(random).failure().findingId());
      default -> anyFailure(random);
    };
  }

  public static Facts anyFacts(Random random) {
    return Facts.of(
        Stream.generate(() -> any(random)).limit(random.nextInt(4)).toArray(Fact[]::new));
  }

  /** Checks a property under many seeds, and names the one that breaks it. */
  public static void forAllSeeds(Consumer<Random> property) {
    for (long seed = 0; seed < 5000; seed++) {
      try {
        property.accept(new Random(new SplittableRandom(seed).nextLong()));
      } catch (AssertionError e) {
        throw new AssertionError("with the seed " + seed, e);
      }
    }
  }
}
