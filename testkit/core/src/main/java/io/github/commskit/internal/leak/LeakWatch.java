package io.github.commskit.internal.leak;

import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;

/**
 * A quick look for leaks after each of many episodes on the same ranks. It never waits between
 * them, and gives no verdict: a {@link LeakCheck} of the suspected episode does.
 */
public final class LeakWatch {
  private static final int NO_EPISODE = -1;
  private static final Duration LASTING = Duration.ofMillis(1500);

  private final LeakScope scope;
  private final LeakObserver observer;
  private final Set<Integer> starts = new HashSet<>();
  private Map<String, Seen> held = Map.of();
  private int episode = NO_EPISODE;

  private record Seen(Resource thing, int episode, long nanos) {}

  /** An episode, and the varieties of what has outlived it. */
  public record Suspect(int episode, Set<String> varieties) {}

  public LeakWatch(LeakScope scope) {
    this.scope = scope;
    this.observer = new LeakObserver(scope);
  }

  /** What is new is this episode's. What a process holds at its first look is nobody's. */
  public void lookAfter(int number) {
    episode = number;
    observer.look();
    update();
  }

  private void update() {
    Map<String, Seen> now = new HashMap<>();
    for (ResourceSnapshot snapshot : observer.now().values()) {
      int owner = starts.add(snapshot.start()) ? NO_EPISODE : episode;
      for (Resource thing : snapshot.held().list()) {
        String key = snapshot.start() + " " + thing.identity();
        now.put(key, held.getOrDefault(key, new Seen(thing, owner, System.nanoTime())));
      }
    }
    held = now;
  }

  /** Gives what the last episodes have left the time to go. */
  public List<Suspect> suspectsAtTheEnd() {
    observer.waitUntil(
        LASTING,
        () -> {
          update();
          return suspects(Duration.ZERO).equals(suspects());
        });
    return suspects(Duration.ZERO);
  }

  /** The earliest first. */
  public List<Suspect> suspects() {
    return suspects(scope.timing().scaled(LASTING));
  }

  private List<Suspect> suspects(Duration age) {
    List<Seen> lasting =
        held.values().stream()
            .filter(
                seen ->
                    seen.episode() != NO_EPISODE
                        && System.nanoTime() - seen.nanos() >= age.toNanos())
            .toList();
    Map<Integer, Set<String>> varieties = new TreeMap<>();
    for (Seen seen : lasting) {
      // The first few threads or files may be a runtime's own.
      long earlier =
          lasting.stream()
              .filter(
                  other ->
                      other.episode() <= seen.episode()
                          && other.thing().variety().equals(seen.thing().variety()))
              .map(Seen::episode)
              .distinct()
              .count();
      if (seen.thing().kind().oneIsALeak || earlier >= LeakRules.ROUNDS_TO_PROVE_GROWTH) {
        varieties
            .computeIfAbsent(seen.episode(), any -> new TreeSet<>())
            .add(seen.thing().variety());
      }
    }
    return varieties.entrySet().stream()
        .map(entry -> new Suspect(entry.getKey(), entry.getValue()))
        .toList();
  }
}
