package io.github.commskit.internal.request;

import io.github.commskit.Call;
import io.github.commskit.Capability;
import io.github.commskit.Communicator;
import io.github.commskit.JobId;
import io.github.commskit.wire.protocol.Fields;
import java.util.List;
import java.util.OptionalInt;

/** Turns a scenario's calls on one communicator into requests. */
record CommunicatorRequests(RankRequests rank, int number) implements Communicator {
  private static final int NUMBERS = 16;

  CommunicatorRequests {
    requireNumber(number);
  }

  private static int requireNumber(int number) {
    if (number < 0 || number >= NUMBERS) {
      throw new IllegalArgumentException(
          "a communicator's number is from 0 to " + (NUMBERS - 1) + ", not " + number);
    }
    return number;
  }

  @Override
  public JobId root(int size) {
    return JobId.of(begin("root", Fields.NONE.with("size", size)).bytes("id"), size);
  }

  @Override
  public Call beginJoin(JobId id) {
    return begin("join", RankRequests.joining(id, rank.index()));
  }

  @Override
  public Call beginNonblockingJoin(JobId id) {
    // A program ignores a key that it does not know, and would then seem to hang.
    rank.job().processes.stack().require(Capability.NONBLOCKING);
    return begin("join", RankRequests.joining(id, rank.index()).with("nonblocking", 1));
  }

  @Override
  public Call beginMembers() {
    return begin("members", Fields.NONE);
  }

  @Override
  public Call beginStatus() {
    return begin("status", Fields.NONE);
  }

  @Override
  public Call beginBarrier() {
    return begin("barrier", Fields.NONE);
  }

  @Override
  public Call beginSplit(int child, OptionalInt color, int key) {
    return begin(
        "split",
        Fields.NONE.with("as", requireNumber(child)).with("key", key).with(field("color", color)));
  }

  @Override
  public Call beginShrink(int child, List<Integer> excluded, boolean abort) {
    Fields fields = Fields.NONE.with("as", requireNumber(child)).with("exclude", excluded);
    return begin("shrink", abort ? fields.with("abort", 1) : fields);
  }

  @Override
  public Call beginAllReduce(byte[] floats) {
    PayloadLimits.requireFits("an allReduce", floats.length);
    return begin("allreduce", Fields.NONE.with("data", floats));
  }

  @Override
  public Call beginExchange(OptionalInt to, byte[] data, OptionalInt from, int bytes) {
    PayloadLimits.requireFits("an exchange", Math.max(data.length, bytes));
    Fields out = to.isPresent() ? field("to", to).with("data", data) : Fields.NONE;
    Fields in = from.isPresent() ? field("from", from).with("bytes", bytes) : Fields.NONE;
    return begin("exchange", out.with(in));
  }

  @Override
  public Call beginEnqueue(OptionalInt to, OptionalInt from) {
    if (to.isPresent() && from.isPresent()) {
      throw new IllegalArgumentException("one enqueue is a send or a receive, and not both");
    }
    return begin("enqueue", field("to", to).with(field("from", from)));
  }

  @Override
  public Call beginAbort() {
    return begin("abort", Fields.NONE);
  }

  @Override
  public Call beginLeave() {
    return begin("leave", Fields.NONE);
  }

  private static Fields field(String key, OptionalInt value) {
    return value.isPresent() ? Fields.NONE.with(key, value.getAsInt()) : Fields.NONE;
  }

  private SentCall begin(String verb, Fields fields) {
    if (number > 0) {
      rank.job().processes.stack().require(Capability.COMMUNICATORS);
    }
    return rank.begin(verb, Fields.NONE.with("comm", number).with(fields));
  }

  @Override
  public String toString() {
    return "communicator " + number + " of " + rank;
  }
}
