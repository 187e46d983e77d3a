package io.github.commskit.scenarios;

import io.github.commskit.Call;
import io.github.commskit.Capability;
import io.github.commskit.FailureKind;
import io.github.commskit.Job;
import io.github.commskit.JobId;
import io.github.commskit.Rank;
import io.github.commskit.Ranks;
import io.github.commskit.StackFailure;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A whole job. An attempt needs {@code deadline} or {@code abort}. */
record JobWorkload(Job job) implements Workload {
  private static final int SLICE_BYTES = 16;

  @Override
  public Runnable setUp() {
    Jobs.form(job);
    return () -> Jobs.proveHealth(job, job.ranks());
  }

  /** For a job of two. */
  @Override
  public void runWithWaits(Consumer<Rank> meanwhile) {
    Rank first = job.rank(0).within(Jobs.holdTimeout(job));
    JobId id = first.root();
    job.settle();
    Workload.letWait(job, first.beginJoin(id), meanwhile, () -> job.rank(1).beginJoin(id));
    Jobs.collective(job)
        .ifPresent(
            begin ->
                Workload.letWait(
                    job, begin.apply(first), meanwhile, () -> begin.apply(job.rank(1))));
    Jobs.proveHealth(job, job.ranks());
  }

  @Override
  public boolean attempt() {
    Ranks ranks = job.ranks().within(Jobs.shortTimeout(job));
    boolean worked =
        job.rank(0).tryRoot(job.size()).filter(id -> allSucceed(ranks.beginJoin(id))).isPresent()
            && (Jobs.gathers(job)
                ? gathers(ranks) && allSucceed(ranks.beginBarrier())
                : works(Group.of(job, ranks, 0)))
            && (!job.stack().offers(Capability.MESSAGES) || exchangesMessages(ranks));
    Jobs.leaveAfterFault(job.ranks());
    return worked;
  }

  /** All that a run with no fault does, so that the fault can meet each connection. */
  private boolean works(Group group) {
    for (Supplier<Operation> step :
        Stream.concat(group.collectives().stream(), group.firstContacts().stream()).toList()) {
      Operation operation = step.get();
      List<Call> succeeded = succeeded(operation.calls());
      succeeded.forEach(operation.check());
      if (succeeded.size() < operation.calls().size()) {
        return false;
      }
    }
    return true;
  }

  private boolean gathers(Ranks ranks) {
    byte[] all = job.payload(SLICE_BYTES * job.size());
    List<Call> gathers =
        ranks.list().stream().map(rank -> rank.beginAllGather(slice(all, rank.index()))).toList();
    List<Call> succeeded = succeeded(gathers);
    for (Call gather : succeeded) {
      if (!Arrays.equals(gather.data(), all)) {
        throw new StackFailure(
            FailureKind.WRONG_DATA,
            "allgather-data-under-fault",
            gather.rank() + " got wrong data from `allgather`, and no error");
      }
    }
    return succeeded.size() == gathers.size();
  }

  private static byte[] slice(byte[] all, int index) {
    return Arrays.copyOfRange(all, index * SLICE_BYTES, (index + 1) * SLICE_BYTES);
  }

  private boolean exchangesMessages(Ranks ranks) {
    List<Message> messages = Message.ring(job, ranks);
    if (!allSucceed(messages.stream().map(Message::beginSend).toList())) {
      return false;
    }
    List<Call> receives = messages.stream().map(Message::beginReceive).toList();
    List<Call> succeeded = succeeded(receives);
    IntStream.range(0, messages.size())
        .filter(index -> succeeded.contains(receives.get(index)))
        .forEach(index -> messages.get(index).check(receives.get(index)));
    return succeeded.size() == receives.size();
  }

  private boolean allSucceed(List<Call> calls) {
    return succeeded(calls).size() == calls.size();
  }

  /** Ends all the requests, and gives those that answered ok by themselves. */
  private List<Call> succeeded(List<Call> calls) {
    List<Call> open = Jobs.stillOpenAfter(job, calls, Jobs.shortTimeout(job));
    Jobs.release(job, open);
    return calls.stream().filter(call -> !open.contains(call) && call.succeeds()).toList();
  }
}
