package io.github.commskit.internal.replay;

import io.github.commskit.FailureKind;
import io.github.commskit.Job;
import io.github.commskit.Rank;
import io.github.commskit.internal.Text;
import io.github.commskit.internal.model.Driver;
import io.github.commskit.internal.model.Injection;
import io.github.commskit.internal.model.Request;
import io.github.commskit.internal.model.Violation;
import io.github.commskit.internal.plan.Verb;
import io.github.commskit.internal.request.RawCall;
import io.github.commskit.wire.protocol.Answer;
import io.github.commskit.wire.protocol.Fields;
import io.github.commskit.wire.protocol.Status;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** Carries out a plan's steps on a job's ranks. */
final class JobDriver implements Driver {
  private static final Duration BRIEF_TIMEOUT = Duration.ofMillis(250);
  private static final Duration LONGEST_STEP = Duration.ofMillis(100);

  /** So long that it cannot be what ends a request which an abort must end. */
  private static final int TIMEOUTS_OF_A_REQUEST = 6;

  /** TCP waits a second for each lost SYN, and twice as long for each repeat. */
  private static final Duration RETRANSMISSIONS = Duration.ofSeconds(20);

  private final Job job;
  private final PlanFaults faults;
  private final Consumer<String> notes;
  private final Runnable settling;
  private final Map<Request, Sent> sent = new HashMap<>();

  /** How a rank finds each job and listener. */
  private final Map<String, Fields> references = new HashMap<>();

  private final Set<String> errors = new TreeSet<>();

  private record Sent(RawCall call, long nanos, Duration timeout) {}

  JobDriver(Job job, PlanFaults faults, Consumer<String> notes, Runnable settling) {
    this.settling = settling;
    this.job = job;
    this.faults = faults;
    this.notes = notes;
  }

  /** Each verb that got an error, with that error's words. */
  Set<String> errors() {
    return errors;
  }

  /** How long a request that is due may take. */
  private Duration patience() {
    return faults.mayHaveSlowedAnswers() ? job.timeout().plus(RETRANSMISSIONS) : job.timeout();
  }

  private Sent of(Request request) {
    return Objects.requireNonNull(sent.get(request));
  }

  @Override
  public void send(Request request) {
    Rank rank = job.rank(request.rank());
    Fields fields = request.fields();
    if (request.arguments().has("fixed")) {
      String host = rank.host().address();
      references.put(
          request.subject(),
          Fields.NONE.with(
              "address",
              (host.contains(":") ? "[" + host + "]" : host) + ":" + rank.host().unusedPort()));
    } else if (request.verb() == Verb.ROOT) {
      references.remove(request.subject());
    }
    if (List.of(Verb.ROOT, Verb.JOIN, Verb.CONNECT, Verb.CHECK).contains(request.verb())) {
      fields = references.getOrDefault(request.subject(), Fields.NONE).with(fields);
    }
    Duration timeout =
        request.arguments().has("timeout")
            ? Duration.ofMillis(request.arguments().number("timeout"))
            : request.isBrief()
                ? job.scaled(BRIEF_TIMEOUT)
                : patience().multipliedBy(TIMEOUTS_OF_A_REQUEST);
    sent.put(
        request,
        new Sent(
            RawCall.begin(rank.within(timeout), request.verb().word(), fields),
            System.nanoTime(),
            timeout));
  }

  @Override
  public Optional<Answer> answer(Request request) {
    RawCall call = of(request).call();
    Optional<Answer> answer = call.answer();
    if (answer.filter(given -> given.status() == Status.ERROR).isPresent()) {
      errors.add(
          request.verb().word()
              + ": "
              + Text.shortened(Text.withoutNumbers(answer.orElseThrow().text()).strip(), 200));
    } else if (answer.filter(given -> given.status() == Status.OK).isPresent()) {
      if (request.verb() == Verb.LISTEN) {
        references.put(
            request.subject(),
            Fields.NONE.with("handle", call.<byte[]>read(fields -> fields.bytes("handle"))));
      } else if (request.verb() == Verb.ROOT && !request.arguments().has("fixed")) {
        references.put(
            request.subject(),
            Fields.NONE.with("id", call.<byte[]>read(fields -> fields.bytes("id"))));
      } else if (request.verb() == Verb.STATUS) {
        call.read(fields -> fields.text("state"));
      }
    }
    return answer;
  }

  @Override
  public boolean hasExpired(Request request) {
    return System.nanoTime() - of(request).nanos() > of(request).timeout().toNanos() * 0.9;
  }

  @Override
  public void await(Request request, Status expected) {
    Duration own =
        request.isBrief() && !request.wasAborted() ? of(request).timeout() : Duration.ZERO;
    of(request).call().awaitWithin(patience().plus(own));
  }

  @Override
  public void awaitIfItComes(Request request) {
    of(request).call().call().endsWithin(job.timeout());
  }

  @Override
  public void pause(Request request) {
    of(request).call().stopPolling();
    of(request).call().call().endsWithin(job.scaled(LONGEST_STEP));
  }

  @Override
  public void repeat(int rank, BooleanSupplier untilReady) {
    if (!job.happensWithin("the communicator to be ready", patience(), untilReady)) {
      throw new Violation(
              "communicator-gets-ready",
              Text.rank(rank)
                  + " hangs: its communicator was still busy "
                  + Text.seconds(patience())
                  + " after all ranks had joined")
          .toFailure(FailureKind.HANG);
    }
  }

  @Override
  public void settle() {
    settling.run();
  }

  @Override
  public void sleep(Duration duration) {
    job.happensWithin("the end of a sleep", duration, () -> false);
  }

  @Override
  public InForce inject(Injection fault) {
    return faults.inject(
        fault,
        fault
            .subject()
            .map(name -> references.getOrDefault(name, Fields.NONE))
            .orElse(Fields.NONE));
  }

  @Override
  public void refuse(Request request) {
    of(request).call().call().await();
  }

  @Override
  public void check(Request request, Supplier<Optional<Violation>> check) {
    RawCall call = of(request).call();
    Optional<Violation> violation =
        call.answer().isPresent() ? call.read(fields -> check.get()) : check.get();
    if (violation.isPresent()) {
      throw violation.get().toFailure(FailureKind.WRONG_DATA);
    }
  }

  @Override
  public void note(String text) {
    notes.accept(text);
  }

  @Override
  public void endPlan() {
    faults.endPlan();
  }
}
