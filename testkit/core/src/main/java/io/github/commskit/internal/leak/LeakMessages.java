package io.github.commskit.internal.leak;

import io.github.commskit.internal.Text;
import io.github.commskit.internal.leak.LeakRules.Judgement;
import java.util.ArrayList;
import java.util.List;

/**
 * The words of one leak check.
 *
 * @param what completes "rank 1 kept 20 sockets after ..."
 */
record LeakMessages(String what, boolean hasControl) {

  String leak(int rank, Judgement judgement, Resources allowance) {
    return Text.rank(rank)
        + " kept "
        + judgement.kept().totals()
        + " after "
        + what
        + (judgement.suspects().strict().isEmpty() ? ", and more again when that was repeated" : "")
        + (!hasControl
            ? ""
            : allowance.isEmpty()
                ? "; a run with no fault keeps 0"
                : ", beyond the " + allowance.totals() + " that a run with no fault keeps");
  }

  String lateLeak(int rank, Resources kept) {
    return Text.rank(rank)
        + " kept "
        + kept.totals()
        + " after "
        + what
        + "; that showed only in a later count";
  }

  String restarted(int rank) {
    return Text.rank(rank)
        + " was restarted during a leak check, so only the new process's sockets and RDMA objects"
        + " were counted";
  }

  /** The same for each step of a sweep, so that a message has each once. */
  List<String> allowances(int rank, Judgement judgement) {
    List<String> notes = new ArrayList<>();
    String allowed = "allowed: " + Text.rank(rank) + " kept ";
    if (!judgement.allowed().isEmpty()) {
      notes.add(allowed + judgement.allowed().totals() + ", as a run with no fault does");
    }
    if (!judgement.replacing().isEmpty()) {
      notes.add(allowed + judgement.replacing().totals() + " until the next run took their place");
    }
    if (!judgement.unproven().isEmpty()) {
      notes.add(allowed + judgement.unproven().totals() + " once, and no more on repeats");
    }
    return notes;
  }
}
