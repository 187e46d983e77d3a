package io.github.commskit.scenarios;

import io.github.commskit.Call;
import io.github.commskit.Capability;
import io.github.commskit.Communicator;
import io.github.commskit.FailureKind;
import io.github.commskit.Job;
import io.github.commskit.JobId;
import io.github.commskit.ProtocolBreach;
import io.github.commskit.Rank;
import io.github.commskit.Ranks;
import io.github.commskit.StackFailure;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.function.BiFunction;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.function.IntUnaryOperator;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/** One communicator, as its members hold it. They are in the order of their places. */
record Group(Job job, List<Communicator> members) {
  /** Other stacks need not hear that the scenarios about communicators are unsupported. */
  static final String OFFERED = "communicators";

  static final OptionalInt NONE = OptionalInt.empty();

  /** For a child that is made only to see that it can be. */
  private static final int SPARE_NUMBER = 15;

  private static final int FEW_FLOATS = 16;
  private static final int FEW_BYTES = 64;

  static Group of(Job job, Ranks ranks, int number) {
    return new Group(job, ranks.list().stream().map(rank -> rank.communicator(number)).toList());
  }

  static Group form(Job job, int number) {
    Group group = of(job, job.ranks(), number);
    JobId id = group.root();
    job.awaitAll(group.each(member -> member.beginJoin(id)));
    return group;
  }

  /** NCCL's manual allows an abort during a call only on a communicator that does not block. */
  static Group formToBeAborted(Job job) {
    if (!job.stack().offers(Capability.NONBLOCKING)) {
      return form(job, 0);
    }
    Group group = of(job, job.ranks(), 0);
    JobId id = group.root();
    job.awaitAll(group.each(member -> member.beginNonblockingJoin(id)));
    group.awaitReady();
    return group;
  }

  static void proveRecovery(Job job) {
    job.during("in a new communicator after the fault", () -> form(job, 0).finish());
  }

  JobId root() {
    return members.get(0).root(size());
  }

  int size() {
    return members.size();
  }

  /** Those that are left keep their places only if it is the last that goes. */
  Group without(Rank rank) {
    return new Group(
        job, members.stream().filter(member -> member.rank().index() != rank.index()).toList());
  }

  Group within(Duration timeout) {
    return new Group(
        job,
        members.stream()
            .map(member -> member.rank().within(timeout).communicator(member.number()))
            .toList());
  }

  /** The communicator of this number that the members at these places have, in that order. */
  Group child(int number, IntStream places) {
    return new Group(
        job, places.mapToObj(place -> members.get(place).rank().communicator(number)).toList());
  }

  Group child(int number) {
    return child(number, IntStream.range(0, size()));
  }

  List<Call> each(Function<Communicator, Call> request) {
    return members.stream().map(request).toList();
  }

  List<Call> byPlace(BiFunction<Communicator, Integer, Call> request) {
    return IntStream.range(0, size())
        .mapToObj(place -> request.apply(members.get(place), place))
        .toList();
  }

  private int placeOf(Call call) {
    return members.stream()
        .map(member -> member.rank().index())
        .toList()
        .indexOf(call.rank().index());
  }

  /** Fails on an asynchronous error. */
  static boolean isReady(Communicator member) {
    String state = member.beginStatus().value("state");
    if (!List.of("ready", "busy").contains(state)) {
      throw new ProtocolBreach(
          member.rank() + " answered `status` with state=" + state + "; it is `ready` or `busy`");
    }
    return state.equals("ready");
  }

  void awaitReady() {
    List<Communicator> busy = new ArrayList<>(members);
    BooleanSupplier allReady =
        () -> {
          busy.removeIf(Group::isReady);
          return busy.isEmpty();
        };
    if (!job.happensWithin("the communicator to be ready", job.timeout(), allReady)) {
      throw new StackFailure(
          FailureKind.HANG,
          "communicator-gets-ready",
          busy.get(0).rank()
              + " hangs: its communicator was still busy "
              + job.timeout().toMillis()
              + " ms after all ranks had joined");
    }
  }

  /**
   * Begins a request that cannot end well before all members have made it, if the stack has one.
   */
  static Optional<Function<Communicator, Call>> collective(Job job) {
    if (job.stack().offers(Capability.ALLREDUCE)) {
      return Optional.of(member -> member.beginAllReduce(new byte[FEW_FLOATS * Float.BYTES]));
    } else if (job.stack().offers(Capability.BARRIER)) {
      return Optional.of(Communicator::beginBarrier);
    }
    return splits(job)
        ? Optional.of(member -> member.beginSplit(SPARE_NUMBER - 1, OptionalInt.of(0), 0))
        : Optional.empty();
  }

  static boolean splits(Job job) {
    return job.stack().offers(Capability.COMMUNICATORS) && job.stack().offers(Capability.SPLIT);
  }

  /** What shows that the communicator works, as far as the stack offers it. */
  List<Supplier<Operation>> collectives() {
    List<Supplier<Operation>> steps = new ArrayList<>();
    if (job.stack().offers(Capability.ALLREDUCE)) {
      steps.add(() -> allReduce(FEW_FLOATS));
    }
    if (job.stack().offers(Capability.BARRIER)) {
      steps.add(() -> Operation.withNoResult(each(Communicator::beginBarrier)));
    }
    if (steps.isEmpty() && splits(job)) {
      steps.addAll(copying());
    }
    if (job.stack().offers(Capability.COMMUNICATORS)) {
      steps.add(this::askMembers);
    }
    return steps;
  }

  /** What makes a stack connect and accept after its join, as far as it offers that. */
  List<Supplier<Operation>> firstContacts() {
    if (job.stack().offers(Capability.PEER_DATA) && size() > 1) {
      return List.of(() -> exchange(1, FEW_BYTES));
    }
    return splits(job) ? copying() : List.of();
  }

  /** A split into one child with all members, and its end. */
  List<Supplier<Operation>> copying() {
    Group copy = child(SPARE_NUMBER);
    return List.of(
        () ->
            Operation.withNoResult(
                byPlace(
                    (member, place) -> member.beginSplit(SPARE_NUMBER, OptionalInt.of(0), place))),
        copy::askMembers,
        () -> Operation.withNoResult(copy.each(Communicator::beginLeave)));
  }

  void run(List<Supplier<Operation>> steps) {
    steps.forEach(step -> step.get().finish(job));
  }

  void work() {
    run(collectives());
  }

  void finish() {
    work();
    leave();
  }

  Operation askMembers() {
    return new Operation(
        each(Communicator::beginMembers),
        call -> {
          String told = call.value("rank") + " of " + call.value("size");
          String right = placeOf(call) + " of " + size();
          if (!told.equals(right)) {
            throw new StackFailure(
                FailureKind.WRONG_DATA,
                "communicator-members",
                call.rank()
                    + " has the wrong place in communicator "
                    + members.get(0).number()
                    + ": "
                    + told
                    + ", where it should be "
                    + right);
          }
        });
  }

  /** Sums small whole numbers, so that the order of the additions cannot change the result. */
  Operation allReduce(int count) {
    float[] sums = new float[count];
    List<Call> calls =
        each(
            member -> {
              ByteBuffer floats =
                  ByteBuffer.allocate(count * Float.BYTES).order(ByteOrder.LITTLE_ENDIAN);
              byte[] values = job.payload(count);
              for (int index = 0; index < count; index++) {
                // Never 0, which would hide a rank that is left out.
                int value = values[index] | 1;
                floats.putFloat(value);
                sums[index] += value;
              }
              return member.beginAllReduce(floats.array());
            });
    return new Operation(calls, call -> checkSums(call, sums));
  }

  private static void checkSums(Call call, float[] sums) {
    ByteBuffer result = ByteBuffer.wrap(call.data()).order(ByteOrder.LITTLE_ENDIAN);
    Optional<String> fault =
        result.remaining() != sums.length * Float.BYTES
            ? Optional.of(result.remaining() + " bytes for " + sums.length + " floats")
            : IntStream.range(0, sums.length)
                .filter(index -> result.getFloat(index * Float.BYTES) != sums[index])
                .mapToObj(
                    index ->
                        "element "
                            + index
                            + " of "
                            + sums.length
                            + " is "
                            + result.getFloat(index * Float.BYTES)
                            + ", where the sum is "
                            + sums[index])
                .findFirst();
    if (fault.isPresent()) {
      throw new StackFailure(
          FailureKind.WRONG_DATA,
          "allreduce-data",
          call.rank() + " got wrong data from `allreduce`: " + fault.get());
    }
  }

  /** Each member sends to the one that is so many places further on. */
  Operation exchange(int distance, int bytes) {
    List<byte[]> sent = members.stream().map(member -> job.payload(bytes)).toList();
    IntUnaryOperator sender = place -> Math.floorMod(place - distance, size());
    return new Operation(
        byPlace(
            (member, place) ->
                member.beginExchange(
                    OptionalInt.of((place + distance) % size()),
                    sent.get(place),
                    OptionalInt.of(sender.applyAsInt(place)),
                    bytes)),
        call -> checkReceived(call, sent.get(sender.applyAsInt(placeOf(call)))));
  }

  /** Only two members take part, and data goes one way. */
  Operation send(int from, int to, int bytes) {
    byte[] data = job.payload(bytes);
    Call out = members.get(from).beginExchange(OptionalInt.of(to), data, NONE, 0);
    Call in = members.get(to).beginExchange(NONE, new byte[0], OptionalInt.of(from), bytes);
    return new Operation(
        List.of(out, in),
        call -> {
          if (placeOf(call) == to) {
            checkReceived(call, data);
          }
        });
  }

  private static void checkReceived(Call call, byte[] sent) {
    byte[] received = call.data();
    int mismatch = Arrays.mismatch(received, sent);
    if (mismatch >= 0) {
      throw new StackFailure(
          FailureKind.WRONG_DATA,
          "exchange-data",
          call.rank()
              + " got wrong data from `exchange`: "
              + (received.length == sent.length
                  ? "byte " + mismatch + " of " + sent.length + " differs"
                  : received.length + " bytes, where " + sent.length + " were sent"));
    }
  }

  List<Call> enqueueAllReduce() {
    return each(member -> member.beginEnqueue(NONE, NONE));
  }

  /**
   * Makes the connections of a collective, which a stack may put off until the first one. Without
   * {@code allreduce} that may leave work queued, so only an abort may end the communicator.
   */
  void connect() {
    work();
    // On RDMA a dead peer shows when work is posted, and work that never ends holds up the next.
    if (!job.stack().offers(Capability.ALLREDUCE)
        && job.stack().offers(Capability.ASYNC_ERROR)
        && !job.stack().usesRdma()) {
      job.awaitAll(enqueueAllReduce());
      job.settle();
    }
  }

  void leave() {
    job.awaitAll(each(Communicator::beginLeave));
  }

  /** Aborts if the stack can, fails unless that ends the requests, and releases all. */
  void abandon(List<Call> open) {
    if (job.stack().offers(Capability.ABORT)) {
      Jobs.awaitAborts(job, each(Communicator::beginAbort), open);
    }
    each(Communicator::beginLeave).forEach(Call::succeeds);
  }
}
