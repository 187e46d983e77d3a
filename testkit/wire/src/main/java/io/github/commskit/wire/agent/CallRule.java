package io.github.commskit.wire.agent;

import java.util.List;
import java.util.Map;

/**
 * What is done to which of a program's calls.
 *
 * @param calls by name, such as {@code recv}, which stands for all ways to read: the error's number
 *     for that call, or the most bytes that it may move
 * @param socket what the calls work on, such as "socket 2" or "device-memory"; empty for any
 * @param afterSockets how many stream sockets those calls must have met before any of them matches;
 *     with 1 or more, no datagram socket does
 * @param nth which of the matching calls, from 1; 0 for all
 * @param mostPieces how many shortened calls one buffer takes before each call may move half of its
 *     rest
 */
public record CallRule(
    Map<String, Integer> calls,
    String socket,
    int afterSockets,
    int nth,
    Effect effect,
    int mostPieces) {
  /** How much of an {@link Outcome} is wanted, since each part has its cost. */
  public enum Detail {
    HITS,
    SITES,
    STACKS
  }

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
   * @param firstHit the name of the first call that it acted on, or empty
   * @param sites the distinct calls that it matched, in their order
   * @param places the thread at the first call that it acted on; for interruptions, those whose
   *     call was not made again
   * @param doubleClose the threads at the second and the first close of one socket, or empty
   */
  public record Outcome(
      int hits,
      String firstHit,
      List<Site> sites,
      List<ProcessDump> places,
      List<ProcessDump> doubleClose) {}
}
