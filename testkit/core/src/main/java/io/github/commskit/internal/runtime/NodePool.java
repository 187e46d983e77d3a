package io.github.commskit.internal.runtime;

import io.github.commskit.internal.Background;
import io.github.commskit.internal.node.Node;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Nodes of one kind. They start on first need, and are kept for later jobs. Thread-safe. */
public final class NodePool<N extends Node> {
  private final Source<N> source;
  private final Consumer<String> progress;
  private final ReachabilityCheck reachability = new ReachabilityCheck();

  /** By number, so that a job that runs alone always has the first ones. */
  private final TreeMap<Integer, N> idle = new TreeMap<>();

  private final BitSet numbersInUse = new BitSet();
  private int mostIdle = Integer.MAX_VALUE;

  /** Starts and ends the pool's nodes. */
  public interface Source<N> {
    /** Starts a node for each number, which no other living node has. */
    List<N> start(List<Integer> numbers);

    void remove(N node);
  }

  public NodePool(Source<N> source, Consumer<String> progress) {
    this.source = source;
    this.progress = progress;
  }

  public Lease lease(int count) {
    TreeMap<Integer, N> taken = new TreeMap<>();
    try {
      takeIdle(count, taken);
      if (taken.size() < count) {
        start(count - taken.size(), taken);
      }
      reachability.require(List.copyOf(taken.values()));
    } catch (RuntimeException e) {
      giveBack(taken, true);
      throw e;
    }
    return new Lease(List.copyOf(taken.values()), clean -> giveBack(taken, clean));
  }

  private void takeIdle(int count, Map<Integer, N> taken) {
    for (List<Map.Entry<Integer, N>> next = pollIdle(count);
        !next.isEmpty();
        next = pollIdle(count - taken.size())) {
      for (Map.Entry<Integer, N> candidate : next) {
        Optional<String> loss = candidate.getValue().loss();
        if (loss.isEmpty()) {
          taken.put(candidate.getKey(), candidate.getValue());
        } else {
          progress.accept("Replacing a host, because " + loss.get());
          remove(candidate.getKey(), candidate.getValue());
        }
      }
    }
  }

  private synchronized List<Map.Entry<Integer, N>> pollIdle(int most) {
    return Stream.generate(idle::pollFirstEntry).limit(Math.min(most, idle.size())).toList();
  }

  private void start(int count, Map<Integer, N> taken) {
    List<Integer> numbers = reserveNumbers(count);
    List<N> started = source.start(numbers);
    IntStream.range(0, count).forEach(index -> taken.put(numbers.get(index), started.get(index)));
  }

  private synchronized List<Integer> reserveNumbers(int count) {
    List<Integer> numbers = new ArrayList<>();
    while (numbers.size() < count) {
      int number = numbersInUse.nextClearBit(0);
      numbersInUse.set(number);
      numbers.add(number);
    }
    return numbers;
  }

  /**
   * From now on it keeps only so many idle nodes. Removing the others while the last jobs wait
   * saves that time at the end.
   */
  @SuppressWarnings("FutureReturnValueIgnored")
  public synchronized void keepAtMost(int count) {
    mostIdle = count;
    while (idle.size() > mostIdle) {
      Map.Entry<Integer, N> spare = idle.pollLastEntry();
      // Whoever owns the source removes what is left at its end, and reports an error then.
      Background.start(
          () -> {
            remove(spare.getKey(), spare.getValue());
            return true;
          });
    }
  }

  private void giveBack(Map<Integer, N> nodes, boolean clean) {
    if (clean) {
      synchronized (this) {
        idle.putAll(nodes);
        keepAtMost(mostIdle);
      }
    } else {
      nodes.forEach(this::remove);
    }
  }

  private void remove(int number, N node) {
    source.remove(node);
    synchronized (this) {
      numbersInUse.clear(number);
    }
  }
}
