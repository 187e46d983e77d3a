package io.github.commskit.internal.explore;

import java.util.List;

/** Runs work side by side, as far as the machine has room. */
public interface Workers {
  /** Some work, with the number of its ranks and of their guests. */
  record Task(Runnable work, int ranks, int guests) {}

  /** How many short tasks keep the machine busy. */
  int atOnce();

  /** Starts them in their order, and returns when all have ended. */
  void run(List<Task> tasks);
}
