package io.github.commskit.internal.leak;

import java.util.ArrayList;
import java.util.List;

/** The second counts that a job's leak checks still owe. */
public final class LateChecks {
  private final List<LateLeakCheck> due = new ArrayList<>();

  void add(LateLeakCheck check) {
    due.add(check);
  }

  /** Runs them now, and not again. */
  public void run() {
    List<LateLeakCheck> now = List.copyOf(due);
    due.clear();
    now.forEach(LateLeakCheck::run);
  }

  /** For ranks that have been replaced. */
  public void drop() {
    due.clear();
  }
}
