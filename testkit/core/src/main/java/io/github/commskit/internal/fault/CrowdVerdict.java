package io.github.commskit.internal.fault;

import io.github.commskit.Crowd;
import io.github.commskit.FailureKind;
import io.github.commskit.StackFailure;
import io.github.commskit.internal.Text;
import io.github.commskit.wire.agent.Command.CrowdMember;
import io.github.commskit.wire.agent.Command.CrowdResult;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Checks what a root has told a crowd. */
final class CrowdVerdict {
  private CrowdVerdict() {}

  static void check(String root, Crowd crowd, CrowdResult result) {
    List<CrowdMember> members = result.members();
    long unanswered = members.stream().filter(member -> member.successor().isEmpty()).count();
    if (!result.error().isEmpty()) {
      throw new StackFailure(
          FailureKind.REFUSAL,
          "crowd-refused",
          root + "'s root failed in a job of " + crowd.jobSize() + ": " + result.error());
    } else if (unanswered > 0) {
      throw new StackFailure(
          FailureKind.HANG,
          "crowd-answered",
          root
              + "'s root hangs: "
              + unanswered
              + " of "
              + members.size()
              + " simulated ranks had no answer after "
              + Text.seconds(Duration.ofNanos(result.nanos())));
    }
    Map<String, Integer> ranks = new HashMap<>();
    for (int index = 0; index < members.size(); index++) {
      ranks.put(members.get(index).ringAddress(), crowd.firstRank() + index);
    }
    for (int rank = crowd.firstRank(); rank < crowd.jobSize(); rank++) {
      String address = members.get(rank - crowd.firstRank()).successor();
      Integer named = ranks.get(address);
      int next = (rank + 1) % crowd.jobSize();
      if (named == null ? next >= crowd.firstRank() : named != next) {
        throw new StackFailure(
            FailureKind.WRONG_DATA,
            "crowd-neighbours",
            root
                + "'s root gave rank "
                + rank
                + " of "
                + crowd.jobSize()
                + " the wrong neighbour: "
                + (named == null ? address : "rank " + named)
                + ", and not rank "
                + next);
      }
    }
  }
}
