package io.github.commskit.internal.model;

import io.github.commskit.internal.Text;
import io.github.commskit.internal.plan.Arguments;
import io.github.commskit.internal.plan.InvalidStep;
import io.github.commskit.internal.plan.Step;
import io.github.commskit.internal.plan.Verb;
import io.github.commskit.wire.protocol.Fields;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Data between two ranks of a job. */
record MessageRules(JobRules jobs, IntFunction<Payload> payloads) {
  /** Up to this size, a send does not wait for its receiver. */
  private static final int BUFFERED_BYTES = 4096;

  /** The nth message of a queue. */
  private record Message(Team.Queue queue, int index) {
    Optional<Payload> data() {
      return queue.data().stream().skip(index).findFirst();
    }

    Optional<Request> send() {
      return queue.sends().stream().skip(index).findFirst();
    }

    Optional<Request> receive() {
      return queue.receives().stream().skip(index).findFirst();
    }
  }

  private static Message nextSent(Team.Queue queue) {
    return new Message(queue, queue.sends().size());
  }

  private static Message nextReceived(Team.Queue queue) {
    return new Message(queue, queue.receives().size());
  }

  private static int placeOfPeer(Team team, int rank, Step step, String key) {
    InvalidStep.unless(
        step.arguments().number(key) != rank, () -> Text.rank(rank) + " cannot be its own peer");
    return team.placeOf(step.arguments().number(key));
  }

  private static void use(Team team) {
    team.use();
    team.inDoubt |= team.shrunk;
  }

  Request send(int rank, Step step) {
    Team team = jobs.joined(rank, step);
    CollectiveRules.requireFirst(team, step);
    int tag = step.arguments().number("tag", 0);
    Fields fields = Fields.NONE.with("peer", placeOfPeer(team, rank, step, "to")).with("tag", tag);
    Message message = nextSent(team.queue(rank, step.arguments().number("to"), tag));
    Payload data = payloads.apply(step.size());
    use(team);
    Request request = jobs.request(rank, step, team, () -> fields.with("data", data.bytes()));
    message.queue().data().add(data);
    message.queue().sends().add(request);
    request.trait = CollectiveRules.traitOf(data.size());
    request.ready =
        () -> team.isFormed() && (data.size() <= BUFFERED_BYTES || message.receive().isPresent());
    return request;
  }

  Request receive(int rank, Step step) {
    Team team = jobs.joined(rank, step);
    CollectiveRules.requireFirst(team, step);
    int tag = step.arguments().number("tag", 0);
    Fields fields =
        Fields.NONE.with("peer", placeOfPeer(team, rank, step, "from")).with("tag", tag);
    Message message = nextReceived(team.queue(step.arguments().number("from"), rank, tag));
    int room =
        step.arguments().number("size", message.data().map(Payload::size).orElse(step.size()));
    use(team);
    Request request = jobs.request(rank, step, team, () -> fields.with("bytes", room));
    message.queue().receives().add(request);
    request.hasAllItNeeds = () -> message.data().isPresent();
    request.mustWait("message-data", "although no such message had been sent");
    request.ready = () -> team.isFormed() && message.data().isPresent();
    request.mustFail = () -> message.data().filter(data -> data.size() > room).isPresent();
    request.wants =
        () ->
            message.data().isPresent()
                ? List.of()
                : List.of(
                    Step.of(
                        message.queue().from(),
                        Verb.SEND,
                        Arguments.about(team.name)
                            .with("to", rank)
                            .with("tag", tag)
                            .with("size", room)));
    request.check =
        answer ->
            request.mustFail.getAsBoolean()
                ? request.wrongData(
                    "message-not-truncated",
                    Optional.of(
                        "the message is longer than " + room + " bytes, and was cut with no error"))
                : request.wrongData(
                    "message-data", whatIsWrong(answer.bytes("data"), room, message));
    return request;
  }

  /** A stack that does not tell a message's length gives the whole buffer. */
  private static Optional<String> whatIsWrong(byte[] got, int room, Message message) {
    Function<Payload, Optional<String>> against =
        data ->
            Payload.difference(
                got.length == room && data.size() < room ? Arrays.copyOf(got, data.size()) : got,
                data.bytes());
    List<Payload> all = message.queue().data();
    return against
        .apply(message.data().orElseThrow())
        .map(
            how ->
                IntStream.range(0, all.size())
                    .filter(
                        other ->
                            all.get(other).size() > 0 && against.apply(all.get(other)).isEmpty())
                    .mapToObj(
                        other ->
                            "it is message "
                                + (other + 1)
                                + " of that peer and tag, and message "
                                + (message.index() + 1)
                                + " was next; the order is not first in, first out")
                    .findFirst()
                    .orElse(how));
  }

  /** Also an {@code enqueue} with a peer. */
  Request exchange(int rank, Step step) {
    Team team = jobs.joined(rank, step);
    Arguments arguments = step.arguments();
    Fields peers = peersOf(team, rank, step);
    if (step.verb() == Verb.ENQUEUE) {
      InvalidStep.unless(
          team.queues.values().stream()
              .allMatch(
                  queue ->
                      queue.tag() != Team.NO_TAG
                          || queue.sends().size() == queue.receives().size()),
          () -> "this `enqueue` could be matched with an `exchange` that waits");
      team.inDoubt = true;
      team.hasQueuedWork = true;
      return jobs.request(rank, step, team, () -> peers);
    }
    Optional<Message> out =
        arguments
            .find("to")
            .map(to -> nextSent(team.queue(rank, Integer.parseInt(to), Team.NO_TAG)));
    Optional<Message> in =
        arguments
            .find("from")
            .map(from -> nextReceived(team.queue(Integer.parseInt(from), rank, Team.NO_TAG)));
    Stream<Optional<Request>> partners =
        Stream.concat(out.stream().map(Message::receive), in.stream().map(Message::send));
    Payload data = payloads.apply(step.size());
    requireAMatch(team, step, partners.flatMap(Optional::stream).toList());
    use(team);
    Request request =
        jobs.request(
            rank,
            step,
            team,
            () ->
                (out.isPresent() ? peers.with("data", data.bytes()) : peers)
                    .with(in.isPresent() ? Fields.NONE.with("bytes", data.size()) : Fields.NONE));
    out.ifPresent(
        message -> {
          message.queue().data().add(data);
          message.queue().sends().add(request);
        });
    in.ifPresent(
        message -> {
          message.queue().receives().add(request);
          request.hasAllItNeeds = () -> data.size() == 0 || message.data().isPresent();
          request.mustWait("exchange-data", "although its peer had sent nothing");
          request.check =
              answer ->
                  request.wrongData(
                      "exchange-data",
                      Payload.difference(
                          answer.bytes("data"),
                          message.data().map(Payload::bytes).orElse(new byte[0])));
        });
    request.trait = CollectiveRules.traitOf(data.size());
    // A stack may connect to all peers of an exchange before it moves any data.
    request.ready = () -> team.isFormed() && allAreMatched(team, rank, new HashSet<>());
    request.wants =
        () ->
            in
                .filter(message -> message.send().isEmpty())
                .map(
                    message ->
                        Step.of(
                            message.queue().from(),
                            Verb.EXCHANGE,
                            (isBothWays(step) ? arguments.with("from", rank) : Arguments.NONE)
                                .with(Arguments.SUBJECT, team.name)
                                .with("to", rank)
                                .with("size", data.size())))
                .stream()
                .toList();
    return request;
  }

  private static void requireAMatch(Team team, Step step, List<Request> partners) {
    InvalidStep.unless(
        !team.hasQueuedWork, () -> "an `exchange` could be matched with what `enqueue` has queued");
    InvalidStep.unless(
        partners.stream().allMatch(partner -> partner.step.size() == step.size()),
        () -> "both sides of an `exchange` must have one size");
    // NCCL leaves it undefined if only one of two ranks puts both directions into a group.
    InvalidStep.unless(
        partners.stream().allMatch(partner -> isBothWays(partner.step) == isBothWays(step)),
        () -> "an `exchange` to and from one peer needs one like it on that peer");
  }

  private static boolean isBothWays(Step step) {
    return step.arguments().find("to").equals(step.arguments().find("from"));
  }

  private Fields peersOf(Team team, int rank, Step step) {
    List<String> given = Stream.of("to", "from").filter(step.arguments()::has).toList();
    if (step.verb() == Verb.ENQUEUE) {
      InvalidStep.unless(
          given.size() == 1, () -> "one `enqueue` is a send or a receive, and not both");
    }
    InvalidStep.unless(!given.isEmpty(), () -> "`exchange` needs `to`, `from` or both");
    return given.stream()
        .map(key -> Fields.NONE.with(key, placeOfPeer(team, rank, step, key)))
        .reduce(Fields.NONE, Fields::with);
  }

  /** Whether this rank's exchanges have their partners, and those ranks' exchanges too. */
  private static boolean allAreMatched(Team team, int rank, Set<Integer> seen) {
    return !seen.add(rank)
        || team.queues.values().stream()
            .filter(queue -> queue.tag() == Team.NO_TAG)
            .filter(
                queue ->
                    Stream.concat(queue.sends().stream(), queue.receives().stream())
                        .anyMatch(request -> request.rank == rank && request.isOpen()))
            .allMatch(
                queue ->
                    (queue.from() == rank
                            ? queue.sends().size() <= queue.receives().size()
                            : queue.receives().size() <= queue.sends().size())
                        && allAreMatched(
                            team, queue.from() == rank ? queue.to() : queue.from(), seen));
  }

  /** The steps that would take the next of the messages that wait. */
  static Stream<Step> unread(Team team) {
    return team.queues.values().stream()
        .flatMap(
            queue ->
                nextReceived(queue).data().stream()
                    .map(
                        data -> {
                          Arguments arguments =
                              Arguments.about(team.name).with("from", queue.from());
                          return queue.tag() == Team.NO_TAG
                              ? Step.of(
                                  queue.to(), Verb.EXCHANGE, arguments.with("size", data.size()))
                              : Step.of(queue.to(), Verb.RECV, arguments.with("tag", queue.tag()));
                        }));
  }
}
