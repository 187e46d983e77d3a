package io.github.commskit.internal.evidence;

import java.time.Duration;
import java.util.List;

/**
 * What a scenario's job leaves for the reports, beside its files.
 *
 * @param took without the wait for its hosts
 * @param notes lines for its message, whatever the verdict
 */
public record ScenarioRecord(
    Duration took, List<Event> events, List<String> notes, List<Failure> failures) {
  /** For a scenario that ended before it had a job. */
  public static ScenarioRecord empty(Duration took) {
    return new ScenarioRecord(took, List.of(), List.of(), List.of());
  }
}
