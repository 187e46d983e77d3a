package io.github.commskit.internal.outcome;

import io.github.commskit.internal.evidence.Event;
import io.github.commskit.internal.evidence.Note;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;

/**
 * What a run of a scenario leaves, beside its files.
 *
 * @param list what bears on the verdict, in the order in which it happened
 * @param events the requests, answers, exits, faults and counts
 * @param took without the wait for its hosts
 */
public record Facts(List<Fact> list, List<Event> events, List<Note> notes, Duration took) {
  /** For a scenario that had no job. */
  public static Facts of(Fact... facts) {
    return new Facts(List.of(facts), List.of(), List.of(), Duration.ZERO);
  }

  public Facts plus(Fact later) {
    return new Facts(Stream.concat(list.stream(), Stream.of(later)).toList(), events, notes, took);
  }

  public <F extends Fact> Stream<F> all(Class<F> type) {
    return list.stream().filter(type::isInstance).map(type::cast);
  }
}
