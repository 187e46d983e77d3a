package io.github.commskit.scenarios;

import io.github.commskit.Call;
import io.github.commskit.Capability;
import io.github.commskit.Job;
import io.github.commskit.Rank;
import io.github.commskit.Ranks;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Requests for which a stack is likely to connect and accept. Its collectives may use only the
 * connections that the join made, and then say nothing about its listeners.
 */
final class NewConnections {
  private static final int SLICE_BYTES = 16;

  private NewConnections() {}

  static boolean areOffered(Job job) {
    return job.stack().offers(Capability.MESSAGES)
        || job.stack().offers(Capability.GROUPS)
        || (!Jobs.gathers(job) && !Group.of(job, job.ranks(), 0).firstContacts().isEmpty());
  }

  /** Takes all ranks of a job that has used neither messages nor groups so far. */
  static void make(Job job, Ranks ranks) {
    if (job.stack().offers(Capability.MESSAGES)) {
      job.during("with the job's first messages", () -> exchangeMessages(job, ranks));
    }
    if (job.stack().offers(Capability.GROUPS)) {
      job.during("in the job's first groups", () -> gatherInGroups(ranks));
    }
    if (!Jobs.gathers(job)) {
      Group group = Group.of(job, ranks, 0);
      job.during("with the job's first new connections", () -> group.run(group.firstContacts()));
    }
  }

  private static void exchangeMessages(Job job, Ranks ranks) {
    List<Message> messages = Message.ring(job, ranks);
    job.awaitAll(messages.stream().map(Message::beginSend).toList());
    List<Call> receives = messages.stream().map(Message::beginReceive).toList();
    job.awaitAll(receives);
    IntStream.range(0, messages.size()).forEach(i -> messages.get(i).check(receives.get(i)));
  }

  /** Two subsets that cover all ranks: a group of all could use the job's own connections. */
  private static void gatherInGroups(Ranks ranks) {
    if (ranks.list().size() < 3) {
      ranks.asGroup().allGather(SLICE_BYTES);
      return;
    }
    for (Rank idle : ranks.list().subList(0, 2)) {
      ranks.without(idle).asGroup().allGather(SLICE_BYTES);
    }
  }
}
