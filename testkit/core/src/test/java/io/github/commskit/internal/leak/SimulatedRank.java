package io.github.commskit.internal.leak;

import io.github.commskit.internal.leak.Resource.Kind;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** What a rank holds as a test changes it, and the history that a leak check would take of it. */
final class SimulatedRank {
  private final List<Resource> held = new ArrayList<>();
  private LeakHistory history = LeakHistory.EMPTY;
  private int made;
  private int start;

  Resource open(Kind kind, String variety) {
    Resource resource = new Resource(kind, "#" + made++, variety, variety, Optional.empty());
    held.add(resource);
    return resource;
  }

  Resource socket(String state) {
    return open(Kind.SOCKET, state);
  }

  Resource thread() {
    return open(Kind.THREAD, "thread");
  }

  void reopen(Resource resource) {
    held.add(resource);
  }

  void close(Resource resource) {
    held.remove(resource);
  }

  void restart() {
    held.clear();
    start++;
  }

  ResourceSnapshot snapshot() {
    return new ResourceSnapshot(start, new Resources(List.copyOf(held)));
  }

  void control(Runnable run) {
    ResourceSnapshot before = snapshot();
    run.run();
    history = history.withControl(before, snapshot());
  }

  void round(Runnable episode) {
    history = history.withRound(snapshot(), snapshot());
    episode.run();
  }

  /** A whole timeout passes, in which these things close. */
  void timeoutPasses(List<Resource> closing) {
    ResourceSnapshot before = snapshot();
    held.removeAll(closing);
    history = history.withLasting(before, snapshot());
  }

  LeakHistory history() {
    return history;
  }

  LeakRules.Judgement judge() {
    return LeakRules.judge(history, snapshot());
  }
}
