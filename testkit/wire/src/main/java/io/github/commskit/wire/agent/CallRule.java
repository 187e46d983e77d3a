package io.github.commskit.wire.agent;

import java.util.List;
import java.util.Set;

/**
 * What is done to which of a program's calls on its network sockets.
 *
 * @param calls their names, such as {@code recv}, which stands for all ways to read
 * @param socket such as "socket 2"; empty for any
 * @param nth which of the matching calls, from 1; 0 for all
 * @param amount the error's number, or the most bytes to move
 */
public record CallRule(Set<String> calls, String socket, int nth, Effect effect, int amount) {
  /** What happens to a call. */
  public enum Effect {
    NONE,
    FAIL,
    SHORTEN,
    INTERRUPT,
    HOLD,
    KILL
  }

  /** One call, by its socket and its place among that socket's calls of its name. */
  public record Site(String call, String socket, int nth) {}

  /**
   * What a rule has done so far.
   *
   * @param sites the distinct calls that it matched, in their order
   * @param first the thread at the first call that it acted on, if any
   */
  public record Outcome(int hits, List<Site> sites, List<ProcessDump> first) {}
}
