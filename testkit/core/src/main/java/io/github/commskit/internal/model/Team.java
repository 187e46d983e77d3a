package io.github.commskit.internal.model;

import io.github.commskit.internal.Text;
import io.github.commskit.internal.plan.InvalidStep;
import io.github.commskit.internal.plan.Step;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** A job or a communicator of a plan. */
final class Team extends Scope {
  /** A rank's part in it. */
  enum State {
    ABSENT,
    ROOTED,
    JOINING,
    BUSY,
    JOINED,
    FAILED,
    LEAVING,
    GONE
  }

  /** The nth collective of some ranks. Each has its request and its data. */
  record Round(
      Step step, List<Integer> members, Map<Integer, Request> entered, Map<Integer, Payload> data) {
    boolean isFull() {
      return entered.keySet().containsAll(members);
    }
  }

  /** The messages of one sender, receiver and tag, each with its request. */
  record Queue(
      int from, int to, int tag, List<Payload> data, List<Request> sends, List<Request> receives) {}

  /** The tag of what {@code exchange} sends. */
  static final int NO_TAG = -1;

  final int number;

  /** In the order of their places. */
  final List<Integer> members = new ArrayList<>();

  final Set<Integer> entered = new HashSet<>();
  final Set<Integer> aborted = new HashSet<>();
  final Set<Integer> nonblocking = new HashSet<>();

  /** By the ranks that take part. */
  final Map<List<Integer>, List<Round>> rounds = new LinkedHashMap<>();

  final Map<List<Integer>, Queue> queues = new LinkedHashMap<>();
  private final Map<Integer, State> states = new HashMap<>();

  /** The parent's request that makes it, if it is a child. */
  Optional<Round> origin = Optional.empty();

  boolean hasId;

  /** Work that nobody waits for may never end, and only an abort removes it. */
  boolean hasQueuedWork;

  boolean shrunk;

  Team(String name, int number) {
    super(name);
    this.number = number;
  }

  State stateOf(int rank) {
    return states.getOrDefault(rank, State.ABSENT);
  }

  void set(int rank, State state) {
    states.put(rank, state);
  }

  boolean isHeldBy(int rank) {
    return stateOf(rank) != State.ABSENT && stateOf(rank) != State.GONE;
  }

  boolean isFormed() {
    return entered.containsAll(members) && origin.map(Round::isFull).orElse(true);
  }

  /** Whether all have joined, and nothing is under way or unread. */
  boolean isAtRest() {
    return isFormed()
        && members.stream()
            .map(this::stateOf)
            .noneMatch(state -> state == State.JOINING || state == State.BUSY)
        && rounds.values().stream()
            .flatMap(List::stream)
            .allMatch(
                round ->
                    round.isFull() && round.entered().values().stream().noneMatch(Request::isOpen))
        && queues.values().stream()
            .allMatch(
                queue ->
                    queue.sends().size() == queue.receives().size()
                        && Stream.concat(queue.sends().stream(), queue.receives().stream())
                            .noneMatch(Request::isOpen));
  }

  /** Whether a rank must abort it before it can be expected to leave. */
  boolean needsAbortBy(int rank) {
    return (inDoubt || !isAtRest()) && !aborted.contains(rank) && stateOf(rank) != State.ROOTED;
  }

  int placeOf(int rank) {
    InvalidStep.unless(
        members.contains(rank), () -> Text.rank(rank) + " is no member of `" + name + "`");
    return members.indexOf(rank);
  }

  Queue queue(int from, int to, int tag) {
    return queues.computeIfAbsent(
        List.of(from, to, tag),
        key -> new Queue(from, to, tag, new ArrayList<>(), new ArrayList<>(), new ArrayList<>()));
  }

  /** The collective that this rank enters next with these ranks, if one of them has begun it. */
  Optional<Round> nextRound(int rank, List<Integer> group) {
    List<Round> all = rounds.getOrDefault(group, List.of());
    int next = all.size();
    while (next > 0 && !all.get(next - 1).entered().containsKey(rank)) {
      next--;
    }
    return next < all.size() ? Optional.of(all.get(next)) : Optional.empty();
  }
}
