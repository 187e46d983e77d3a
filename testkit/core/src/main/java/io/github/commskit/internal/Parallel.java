package io.github.commskit.internal;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Function;

/** Runs slow steps side by side. */
public final class Parallel {
  private static final int MOST_THREADS = 8;

  private Parallel() {}

  /** Waits for all steps even if one fails, so that none goes on unseen; throws the first error. */
  public static <T, R> List<R> map(List<T> items, Function<T, R> step) {
    if (items.size() <= 1) {
      return items.stream().map(step).toList();
    }
    ExecutorService pool = Executors.newFixedThreadPool(Math.min(items.size(), MOST_THREADS));
    try {
      List<CompletableFuture<R>> steps =
          items.stream()
              .map(item -> CompletableFuture.supplyAsync(() -> step.apply(item), pool))
              .toList();
      CompletableFuture.allOf(steps.toArray(new CompletableFuture<?>[0]))
          .exceptionally(failure -> null)
          .join();
      return steps.stream().map(CompletableFuture::join).toList();
    } catch (CompletionException e) {
      if (e.getCause() instanceof Error error) {
        throw error;
      }
      throw e.getCause() instanceof RuntimeException cause ? cause : e;
    } finally {
      pool.shutdown();
    }
  }
}
