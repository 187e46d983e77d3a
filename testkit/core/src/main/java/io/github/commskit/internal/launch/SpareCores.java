package io.github.commskit.internal.launch;

import java.util.function.DoubleSupplier;

/** Decides from the machine's idle time whether one more task may start. */
final class SpareCores {
  /** Below this, one more scenario would only slow the others. */
  private static final double LEAST = 0.1;

  /**
   * A host costs more to start than most scenarios do to run. So more ranks than ever before need a
   * whole idle core, or a part of one at so many looks in a row.
   */
  private static final int LOOKS_FOR_NEW_HOSTS = 14;

  private final DoubleSupplier idleSinceLastLook;
  private double spare;
  private int idleLooks;
  private int allowedTasks;
  private int mostRanks;

  SpareCores(DoubleSupplier idleSinceLastLook) {
    this.idleSinceLastLook = idleSinceLastLook;
  }

  void look(int runningTasks) {
    spare = idleSinceLastLook.getAsDouble();
    idleLooks = spare >= LEAST ? idleLooks + 1 : 0;
    // Many tasks are shorter than the time between two looks, so each that ends is replaced.
    allowedTasks = idleLooks > 0 ? runningTasks + 1 : runningTasks - 1;
  }

  /** Whether so many tasks may run, with so many ranks in all. */
  boolean sufficeFor(int tasks, int ranks) {
    return tasks <= allowedTasks
        && (ranks <= mostRanks || spare >= 1 || idleLooks >= LOOKS_FOR_NEW_HOSTS);
  }

  void noteRunning(int ranks) {
    mostRanks = Math.max(mostRanks, ranks);
  }
}
