package io.github.commskit.internal.settings;

import io.github.commskit.internal.Text;
import io.github.commskit.internal.time.Timing;
import java.util.OptionalInt;

/**
 * Which scenarios run, at what size and at what pace.
 *
 * @param parallel how many run at once; empty for as many as the machine can take
 */
public record Schedule(
    Selection selection,
    int ranks,
    int ranksPerHost,
    long seed,
    Timing timing,
    OptionalInt parallel,
    boolean hold) {
  /** Such as "4 ranks", or "4 ranks (2 on each host)". */
  public String describeRanks() {
    return Text.count(ranks, "rank")
        + (ranksPerHost == 1 ? "" : " (" + Math.min(ranks, ranksPerHost) + " on each host)");
  }

  public Schedule forTrials(Timing other) {
    return new Schedule(selection, ranks, ranksPerHost, seed, other, parallel, false);
  }
}
