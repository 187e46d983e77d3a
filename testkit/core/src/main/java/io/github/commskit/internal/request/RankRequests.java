package io.github.commskit.internal.request;

import io.github.commskit.Call;
import io.github.commskit.Capability;
import io.github.commskit.Communicator;
import io.github.commskit.Connection;
import io.github.commskit.Host;
import io.github.commskit.JobId;
import io.github.commskit.Listener;
import io.github.commskit.Port;
import io.github.commskit.Program;
import io.github.commskit.RankProcess;
import io.github.commskit.Stray;
import io.github.commskit.internal.Text;
import io.github.commskit.internal.fault.RankPort;
import io.github.commskit.internal.fault.RdmaPort;
import io.github.commskit.internal.fault.StraySender;
import io.github.commskit.internal.process.JobMonitor;
import io.github.commskit.internal.process.SupervisedProcess;
import io.github.commskit.internal.program.CommandProgram;
import io.github.commskit.internal.program.ProgramHost;
import io.github.commskit.internal.session.PromisedRequests;
import io.github.commskit.internal.session.ProtocolClient;
import io.github.commskit.internal.slot.PlainCommand;
import io.github.commskit.internal.slot.RankSlot;
import io.github.commskit.wire.protocol.Fields;
import io.github.commskit.wire.protocol.Request;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Turns a scenario's calls into requests to whichever process has the rank's slot. */
record RankRequests(JobRanks job, RankSlot slot, Duration timeout) implements ProgramHost {
  @Override
  public JobMonitor monitor() {
    return job.processes.monitor();
  }

  @Override
  public int index() {
    return slot.index();
  }

  @Override
  public RankRequests within(Duration otherTimeout) {
    return new RankRequests(job, slot, otherTimeout);
  }

  @Override
  public JobId root() {
    return root(job.size());
  }

  @Override
  public JobId root(int size) {
    return JobId.of(begin("root", Fields.NONE.with("size", size)).bytes("id"), size);
  }

  @Override
  public Optional<JobId> tryRoot(int size) {
    SentCall call = begin("root", Fields.NONE.with("size", size));
    return call.succeeds() ? Optional.of(JobId.of(call.bytes("id"), size)) : Optional.empty();
  }

  @Override
  public Call beginRoot(JobId atAddress) {
    String address =
        atAddress
            .address()
            .orElseThrow(() -> new IllegalArgumentException("beginRoot takes an id from JobId.at"));
    return begin("root", Fields.NONE.with("size", atAddress.size()).with("address", address));
  }

  @Override
  public Call beginJoin(JobId id) {
    return beginJoin(id, index());
  }

  @Override
  public Call beginJoin(JobId id, int asRank) {
    return begin("join", joining(id, asRank));
  }

  static Fields joining(JobId id, int asRank) {
    Fields root =
        id.address()
            .map(address -> Fields.NONE.with("address", address))
            .orElseGet(() -> Fields.NONE.with("id", id.bytes()));
    return root.with("rank", asRank).with("size", id.size());
  }

  @Override
  public Communicator communicator(int number) {
    return new CommunicatorRequests(this, number);
  }

  @Override
  public Call beginAllGather(byte[] slice) {
    PayloadLimits.requireFits(
        "the result of an allGather of " + job.size() + " such slices",
        (long) slice.length * job.size());
    return begin("allgather", Fields.NONE.with("data", slice));
  }

  @Override
  public Call beginAllGather(byte[] slice, List<Integer> group) {
    PayloadLimits.requireFits(
        "the result of an allGather of " + group.size() + " such slices",
        (long) slice.length * group.size());
    return begin("allgather", Fields.NONE.with("data", slice).with("ranks", group));
  }

  @Override
  public Call beginBarrier() {
    return begin("barrier", Fields.NONE);
  }

  @Override
  public Call beginBarrier(List<Integer> group) {
    return begin("barrier", Fields.NONE.with("ranks", group));
  }

  @Override
  public Call beginSend(int peer, int tag, byte[] data) {
    return begin("send", Fields.NONE.with("peer", peer).with("tag", tag).with("data", data));
  }

  @Override
  public Call beginReceive(int peer, int tag, int bytes) {
    return begin("recv", Fields.NONE.with("peer", peer).with("tag", tag).with("bytes", bytes));
  }

  @Override
  public Call beginAbort() {
    return begin("abort", Fields.NONE);
  }

  @Override
  public Call beginLeave() {
    return begin("leave", Fields.NONE);
  }

  @Override
  public Listener listen() {
    int number = takeNumber();
    return new OpenListener(
        this, number, begin("listen", Fields.NONE.with("as", number)).bytes("handle"));
  }

  @Override
  public Optional<Listener> tryListen() {
    int number = takeNumber();
    SentCall call = begin("listen", Fields.NONE.with("as", number));
    if (call.succeeds()) {
      return Optional.of(new OpenListener(this, number, call.bytes("handle")));
    }
    beginClose(number).succeeds();
    return Optional.empty();
  }

  @Override
  public Connection connectionTo(byte[] handle) {
    return new NumberedConnection(this, "connect", Fields.NONE.with("handle", handle.clone()));
  }

  @Override
  public Call beginCheck(byte[] handle) {
    return begin("check", Fields.NONE.with("handle", handle));
  }

  @Override
  public Call beginRequest(String verb, Map<String, String> fields) {
    Fields all = Fields.NONE;
    for (Map.Entry<String, String> field : fields.entrySet()) {
      all = all.with(field.getKey(), field.getValue());
    }
    return send(request(verb, all), false, Optional::empty);
  }

  @Override
  public List<Port> listeners() {
    return listenersOf(job.processes.main(slot));
  }

  @Override
  public List<Port> listenersOf(SupervisedProcess process) {
    return RankPort.all(this, senderTo(process), this::bytesOf);
  }

  private List<Port> allListenersOf(SupervisedProcess process) {
    return Stream.concat(
            listenersOf(process).stream(),
            RdmaPort.all(this, senderTo(process), this::bytesOf).stream())
        .toList();
  }

  private StraySender senderTo(SupervisedProcess process) {
    return new StraySender(process, job.faults, monitor(), timeout);
  }

  private byte[] bytesOf(Stray stray) {
    return stray.bytes(job.seeds.next(stray + " at " + this));
  }

  @Override
  public RankProcess process() {
    return new SlotProcess(job.processes, job.faults, slot, Optional.empty(), this::allListenersOf);
  }

  @Override
  public RankProcess processOf(PlainCommand command) {
    return new SlotProcess(
        job.processes, job.faults, slot, Optional.of(command), this::allListenersOf);
  }

  @Override
  public Program command(String... words) {
    if (words.length == 0) {
      throw new IllegalArgumentException("a command needs at least a program");
    }
    return new CommandProgram(
        this,
        this + "'s `" + words[0].replaceAll(".*/", "") + "`",
        () -> slot.launchOfCommand(List.of(words), slot.environment(job.size())),
        () -> {});
  }

  @Override
  public Host host() {
    return slot.host();
  }

  /** The rank's process, which starts if it is due. */
  ProtocolClient client() {
    return job.processes.client(slot);
  }

  /** A number for a listener or a connection. */
  int takeNumber() {
    client();
    return slot.numbers().take();
  }

  Call beginClose(int number) {
    slot.numbers().giveBack(number);
    return begin("close", Fields.NONE.with("ref", number));
  }

  SentCall begin(String verb, Fields fields) {
    return send(request(verb, fields), false);
  }

  Request request(String verb, Fields fields) {
    return client().request(verb, fields.with("timeout", timeout.toMillis()));
  }

  SentCall send(Request request, boolean polling) {
    return send(
        request,
        polling,
        () ->
            PromisedRequests.capabilityBehind(request, job.processes.stack(), job.size())
                // A stack may decline to work on a host with IPv6 alone.
                .filter(capability -> !slot.address().contains(":")));
  }

  private SentCall send(Request request, boolean polling, Supplier<Optional<String>> promise) {
    Duration limit =
        job.processes.stack().offers(Capability.DEADLINE)
            ? timeout.plus(monitor().timing().deadlineMargin())
            : timeout;
    ProtocolClient client = client();
    SentCall call = new SentCall(this, client, client.send(request, limit, polling), promise);
    job.unread.add(call);
    return call;
  }

  @Override
  public String toString() {
    return Text.rank(index());
  }
}
