package io.github.commskit.internal;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import java.util.function.Consumer;
import java.util.function.Function;

/** Runs slow steps side by side. */
public final class Parallel {
  private static final int MOST_AT_ONCE = 8;

  private Parallel() {}

  /** Waits for all steps even if one fails, so that none goes on unseen; throws the first error. */
  public static <T, R> List<R> map(List<T> items, Function<T, R> step) {
    if (items.size() <= 1) {
      return items.stream().map(step).toList();
    }
    Semaphore room = new Semaphore(MOST_AT_ONCE);
    List<CompletableFuture<R>> steps = new ArrayList<>();
    for (T item : items) {
      room.acquireUninterruptibly();
      steps.add(
          Background.start(() -> step.apply(item)).whenComplete((result, error) -> room.release()));
    }
    room.acquireUninterruptibly(MOST_AT_ONCE);
    return steps.stream().map(Background::join).toList();
  }

  public static <T> void forEach(List<T> items, Consumer<T> step) {
    map(
        items,
        item -> {
          step.accept(item);
          return true;
        });
  }
}
