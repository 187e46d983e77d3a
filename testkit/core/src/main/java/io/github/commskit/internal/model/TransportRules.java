package io.github.commskit.internal.model;

import io.github.commskit.Capability;
import io.github.commskit.Stack;
import io.github.commskit.internal.Text;
import io.github.commskit.internal.plan.Arguments;
import io.github.commskit.internal.plan.InvalidStep;
import io.github.commskit.internal.plan.Setup;
import io.github.commskit.internal.plan.Step;
import io.github.commskit.internal.plan.Verb;
import io.github.commskit.wire.protocol.Fields;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.IntFunction;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Listeners and connections. */
final class TransportRules {

  private static final int NUMBERS = 1024;

  /** For a read that comes before its write. */
  private static final int USUAL_ROOM = 256 << 10;

  private final Stack stack;
  private final IntFunction<Payload> payloads;
  private final Map<String, Link.End> ends = new LinkedHashMap<>();

  /** A polled stack cannot cancel a connect, so what these ranks hold is no leak. */
  final Set<Integer> uncountable = new TreeSet<>();

  TransportRules(Stack stack, IntFunction<Payload> payloads) {
    this.stack = stack;
    this.payloads = payloads;
  }

  List<Link.End> open() {
    return ends.values().stream().filter(end -> !end.closed).toList();
  }

  List<Link> links() {
    return ends.values().stream().map(end -> end.link).distinct().toList();
  }

  boolean knows(String name) {
    return ends.containsKey(name);
  }

  Request begin(int rank, Step step) {
    return switch (step.verb()) {
      case LISTEN -> listen(rank, step);
      case CHECK -> check(rank, step);
      case CONNECT, ACCEPT -> connect(rank, step);
      case WRITE, WRITE_BATCH -> write(rank, step);
      case READ, READ_BATCH -> read(rank, step);
      case CLOSE -> close(rank, step);
      default -> finish(rank, step);
    };
  }

  private Link.End named(Step step) {
    String name = step.arguments().text(Arguments.SUBJECT);
    return Optional.ofNullable(ends.get(name))
        .orElseThrow(
            () ->
                new InvalidStep(
                    "there is no listener or connection `"
                        + name
                        + "`"
                        + InvalidStep.didYouMean(name, ends.keySet())));
  }

  private Link.End working(Step step, Verb madeBy) {
    Link.End end = named(step);
    InvalidStep.unless(
        end.madeBy == madeBy,
        () ->
            "`"
                + step.verb().word()
                + "` takes what `"
                + madeBy.word()
                + "` has made, and `"
                + end.name
                + "` is from `"
                + end.madeBy.word()
                + "`");
    InvalidStep.unless(
        end.works,
        () -> "`" + end.name + "` has failed or was given up, so only `close` may follow");
    return end;
  }

  private static Link.End own(int rank, Link.End end) {
    InvalidStep.unless(
        end.rank == rank, () -> "`" + end.name + "` is " + Text.rank(end.rank) + "'s");
    InvalidStep.unless(!end.closed, () -> "`" + end.name + "` is closed");
    return end;
  }

  private Link.End add(int rank, Step step, Link link) {
    String name = step.arguments().text("as");
    InvalidStep.unless(!knows(name), () -> "the name `" + name + "` is taken");
    Set<Integer> taken =
        open().stream()
            .filter(end -> end.rank == rank)
            .map(end -> end.number)
            .collect(Collectors.toSet());
    InvalidStep.unless(
        taken.size() < NUMBERS,
        () -> "a rank has at most " + NUMBERS + " listeners and connections");
    Link.End end =
        new Link.End(
            name,
            rank,
            IntStream.range(0, NUMBERS)
                .filter(number -> !taken.contains(number))
                .findFirst()
                .orElseThrow(),
            step.verb(),
            link);
    ends.put(name, end);
    link.ends.add(end);
    link.ranks.add(rank);
    return end;
  }

  private static Request request(Link.End end, Step step, Supplier<Fields> fields) {
    Request request = new Request(end.rank, step, end.link);
    end.link.use();
    end.link.requests.add(request);
    request.fields = fields;
    request.onOk = answer -> end.works = true;
    request.onError = () -> end.works = false;
    return request;
  }

  private Request listen(int rank, Step step) {
    Link.End end = add(rank, step, new Link(step.arguments().text("as")));
    Request request = request(end, step, () -> Fields.NONE.with("as", end.number));
    request.dependence = Request.Dependence.ON_ITS_PROCESS;
    return request;
  }

  private Request check(int rank, Step step) {
    Link.End listener = working(step, Verb.LISTEN);
    Scope scope = new Scope(listener.name);
    scope.ranks.add(rank);
    scope.inDoubt = listener.closed;
    Request request = new Request(rank, step, scope);
    request.dependence = Request.Dependence.ON_ITS_PROCESS;
    return request;
  }

  private Request connect(int rank, Step step) {
    boolean accepts = step.verb() == Verb.ACCEPT;
    Link.End listener =
        accepts ? own(rank, working(step, Verb.LISTEN)) : working(step, Verb.LISTEN);
    InvalidStep.unless(
        accepts || listener.rank != rank,
        () -> Text.rank(rank) + " cannot connect to its own listener");
    Link link = listener.link;
    Link.End end = add(rank, step, link);
    // A listener need not give a second connection.
    boolean second = link.madeBy(step.verb()).size() > 1;
    link.inDoubt |= second || listener.closed;
    if (listener.closed) {
      // Listeners may share a port, at which this peer is then a stray.
      links().stream()
          .filter(other -> other.listener().rank == listener.rank)
          .forEach(other -> other.inDoubt = true);
    }
    Fields as = Fields.NONE.with("as", end.number);
    Request request = request(end, step, () -> accepts ? as.with("listener", listener.number) : as);
    request.trait = listener.closed ? "gone" : second ? "second" : "";
    request.ready =
        () ->
            link.isPaired() && link.madeBy(Verb.CONNECT).size() == link.madeBy(Verb.ACCEPT).size();
    if (accepts) {
      request.hasAllItNeeds = () -> link.isPaired() || link.visited;
      request.mustWait("stray-is-no-peer", "although nobody had connected");
    } else if (stack.declares("polled")) {
      request.onError = () -> uncountable.add(rank);
    }
    return request;
  }

  private Request write(int rank, Step step) {
    Link.End end = own(rank, working(step, Verb.CONNECT));
    int size = step.size();
    List<Payload> messages =
        IntStream.range(0, step.count()).mapToObj(index -> payloads.apply(size)).toList();
    end.written.addAll(messages);
    int last = end.written.size();
    Request request =
        request(
            end,
            step,
            () ->
                Fields.NONE
                    .with("to", end.number)
                    .with(
                        "data",
                        step.verb() == Verb.WRITE
                            ? messages.get(0).bytes()
                            : Payload.framed(messages)));
    request.trait = CollectiveRules.traitOf(size);
    request.ready = () -> end.link.reads() >= last;
    return request;
  }

  private Request read(int rank, Step step) {
    Link.End end = own(rank, working(step, Verb.ACCEPT));
    Link link = end.link;
    int first = end.reads;
    int last = first + step.count();
    // With several connects, nobody can say which of them was accepted.
    Supplier<List<List<Payload>>> possible =
        () ->
            link.ends.stream()
                .filter(out -> out.written.size() >= last)
                .map(out -> out.written.subList(first, last))
                .toList();
    int room =
        step.arguments()
            .number(
                "size",
                possible.get().stream()
                    .flatMap(List::stream)
                    .mapToInt(Payload::size)
                    .reduce(link.written() >= last && !link.inDoubt ? 1 : USUAL_ROOM, Math::max));
    end.reads = last;
    Fields from = Fields.NONE.with("from", end.number);
    Fields batch =
        (step.arguments().has("flush") ? from.with("flush", 1) : from)
            .with("sizes", Collections.nCopies(step.count(), room));
    Request request =
        request(end, step, () -> step.verb() == Verb.READ ? from.with("bytes", room) : batch);
    request.ready = () -> link.written() >= last;
    request.hasAllItNeeds = () -> link.written() >= last || link.visited;
    request.mustWait("read-needs-a-message", "although no message can have reached it");
    request.mustFail =
        () ->
            request.ready.getAsBoolean()
                && possible.get().stream()
                    .allMatch(
                        messages -> messages.stream().anyMatch(message -> message.size() > room));
    request.mustEnd =
        () -> link.writerLost && stack.offers(Capability.PEER_LOSS) && !stack.usesRdma();
    request.check =
        answer -> {
          List<Optional<String>> differences =
              possible.get().stream()
                  .map(
                      messages ->
                          Payload.difference(
                              answer.bytes("data"),
                              step.verb() == Verb.READ
                                  ? messages.get(0).bytes()
                                  : Payload.framed(messages)))
                  .toList();
          return request.wrongData(
              "read-data",
              link.visited || differences.contains(Optional.<String>empty())
                  ? Optional.empty()
                  : differences.get(0));
        };
    return request;
  }

  private Request close(int rank, Step step) {
    Link.End end = own(rank, named(step));
    Link link = end.link;
    boolean listener = end.madeBy == Verb.LISTEN;
    Request request = new Request(rank, step, link);
    // A connection outlives its listener.
    if (!listener || !link.isEstablished()) {
      request.trait =
          link.isAtRest() || link.inDoubt ? "" : link.isEstablished() ? "unread" : "unpaired";
      link.inDoubt |= !link.isAtRest();
      link.closing = true;
    }
    end.closed = true;
    request.dependence = Request.Dependence.ON_NOTHING;
    request.fields = () -> Fields.NONE.with("ref", end.number);
    return request;
  }

  private Request finish(int rank, Step step) {
    open().stream()
        .filter(end -> end.rank == rank)
        .findFirst()
        .ifPresent(
            end -> {
              throw new InvalidStep(Text.rank(rank) + " must close `" + end.name + "` first");
            });
    Scope scope = new Scope("");
    scope.ranks.add(rank);
    scope.inDoubt = uncountable.contains(rank);
    Request request = new Request(rank, step, scope);
    request.dependence = Request.Dependence.ON_ITS_PROCESS;
    return request;
  }

  /** The steps that would take each connection further. A connect or an accept has no name yet. */
  Stream<Step> wanted(Setup setup) {
    return links().stream()
        .flatMap(
            link -> {
              Arguments opening = Arguments.about(link.name);
              int surplus = link.madeBy(Verb.CONNECT).size() - link.madeBy(Verb.ACCEPT).size();
              if (surplus != 0 || (link.ends.size() == 1 && !link.listener().closed)) {
                return Stream.of(
                    surplus > 0
                        ? Step.of(link.listener().rank, Verb.ACCEPT, opening)
                        : Step.of(
                            (link.listener().rank + 1) % setup.ranks(), Verb.CONNECT, opening));
              }
              boolean unread = link.written() > link.reads();
              return link.madeBy(unread ? Verb.ACCEPT : Verb.CONNECT).stream()
                  .filter(end -> link.written() != link.reads() && end.works && !end.closed)
                  .map(
                      end ->
                          Step.of(
                              end.rank,
                              unread ? Verb.READ : Verb.WRITE,
                              Arguments.about(end.name)));
            });
  }
}
