package io.github.commskit.scenarios;

import io.github.commskit.Call;
import io.github.commskit.Connection;
import io.github.commskit.FailureKind;
import io.github.commskit.Job;
import io.github.commskit.Listener;
import io.github.commskit.Port;
import io.github.commskit.Rank;
import io.github.commskit.StackFailure;
import io.github.commskit.Stray;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.BooleanSupplier;

/** A listener that is kept in {@code accept}: asked again whenever a stray has ended one. */
final class Acceptor {
  /** Each waiting stray may cost one error; more than this is the listener's own state. */
  private static final int MOST_PASSING_ERRORS = 2;

  /** After so many errors in a row, asking again at once would only keep two cores busy. */
  private static final int QUICK_ERRORS = 50;

  private static final Duration SLOW_ERRORS = Duration.ofMillis(30);

  private final Job job;
  private final Rank rank;
  private Post post;
  private long askedNanos;

  // The accepts that have ended with an error since the newest stray or peer came.
  private int errors;
  private long lastErrorNanos;
  private String firstError = "";
  private String lastError = "";

  /** The listener, its ports, and the accept that is open, once there is one. */
  private record Post(
      Listener listener, List<Port> ports, Connection connection, Optional<Call> accept) {}

  Acceptor(Job job, Rank rank) {
    this.job = job;
    this.rank = rank;
    this.post = listen(rank);
  }

  /** The ports that came with the listener; all of them if it shares an older one. */
  private static Post listen(Rank rank) {
    List<Port> before = rank.process().listeners();
    Listener listener = rank.listen();
    List<Port> all = rank.process().listeners();
    List<Port> fresh = all.stream().filter(port -> !before.contains(port)).toList();
    return new Post(
        listener, fresh.isEmpty() ? all : fresh, listener.nextConnection(), Optional.empty());
  }

  Listener listener() {
    return post.listener();
  }

  List<Port> ports() {
    return post.ports();
  }

  /** Ends the scenario as unsupported if the behaviour needs a handshake that is not known. */
  StrayVisits beVisited(Behaviour behaviour) {
    StrayVisits all = StrayVisits.visit(List.of(), List.of());
    for (Stray stray : behaviour.at(job.stack(), post.listener())) {
      if (!post.ports().isEmpty() && post.ports().stream().noneMatch(Port::isOpen)) {
        throw new StackFailure(
            FailureKind.REFUSAL,
            "listener-stays-open",
            rank + " closed its listener after a stray" + lastError());
      }
      if (stray.isLate()) {
        // It waits to be accepted, which takes an open request.
        tookAStray();
      }
      errors = 0;
      all = all.plus(StrayVisits.visit(post.ports(), List.of(stray)));
      StrayVisits.requireAny(List.of(all));
    }
    return all;
  }

  /**
   * Closes the listener, whatever state a fault has left it in. A peer ends an accept that blocks.
   */
  void endEitherWay(Rank connector) {
    Call accept = post.accept().orElseThrow();
    post.connection().pause();
    if (accept.endsWithin(Jobs.shortTimeout(job))) {
      post.connection().discard();
      post.listener().discard();
      return;
    }
    Connection rescuer = connector.connectionTo(post.listener().handle());
    Call rescue = rescuer.beginOpen();
    Link.abandonInPlace(job, post.connection(), accept);
    post.listener().discard();
    Link.abandon(job, rescuer, rescue);
  }

  /** Keeps an accept open, and says whether it has given a connection. */
  boolean hasAccepted() {
    Optional<Call> accept = post.accept();
    if (accept.isPresent() && !accept.get().hasEnded()) {
      return false;
    }
    if (errors > QUICK_ERRORS
        && System.nanoTime() - lastErrorNanos < job.scaled(SLOW_ERRORS).toNanos()) {
      return accept.isPresent() && accept.get().succeeds();
    }
    Connection next = post.connection();
    if (accept.isPresent()) {
      Optional<String> refusal = accept.get().error();
      if (refusal.isEmpty()) {
        return true;
      }
      errors++;
      lastErrorNanos = System.nanoTime();
      lastError = refusal.get();
      firstError = firstError.isEmpty() ? lastError : firstError;
      next.discard();
      next = post.listener().nextConnection();
    }
    askedNanos = System.nanoTime();
    post =
        new Post(
            post.listener(),
            post.ports(),
            next,
            Optional.of(next.beginOpen(Jobs.holdTimeout(job))));
    return false;
  }

  /** Waits until the rank has taken the strays from the kernel's queue, or accepted one. */
  void drain() {
    if (!await(
        "a stray to leave the accept queue",
        () -> hasAccepted() || post.ports().stream().anyMatch(port -> port.waiting() == 0))) {
      throw stuck("left a stray in the accept queue");
    }
  }

  /** Lets the rank deal with all strays so far, and says whether it accepted one as its peer. */
  boolean tookAStray() {
    hasAccepted();
    job.settle();
    return hasAccepted();
  }

  static void noteAccepted(Job job, List<Stray> strays) {
    job.note("rank 1's `accept` returned " + strays.get(0) + " as a connection");
  }

  /** After a connection has been accepted: a listener need not give a second one. */
  void startOver() {
    post.connection().discard();
    post.listener().discard();
    post = listen(rank);
  }

  /** An accept whose timeout runs out during a peer's handshake may rightly drop that peer. */
  private void outlastAnOldAccept() {
    Duration age = Duration.ofNanos(System.nanoTime() - askedNanos);
    Duration left = Jobs.holdTimeout(job).plus(Jobs.shortTimeout(job)).minus(age);
    if (age.compareTo(job.timeout()) > 0 && !left.isNegative()) {
      post.accept().ifPresent(accept -> accept.endsWithin(left));
    }
  }

  Link admit(Rank connector) {
    outlastAnOldAccept();
    Connection out = connector.connectionTo(post.listener().handle());
    Call connect = out.beginOpen(Jobs.holdTimeout(job));
    errors = 0;
    boolean ended =
        await(
            "the valid peer to be accepted",
            () -> hasAccepted() || (connect.hasEnded() && !connect.succeeds()));
    if (!ended) {
      throw stuck("did not take the valid peer");
    }
    connect.await();
    return new Link(job, post.listener(), out, post.connection());
  }

  /** A rank that answers so often is not held up by emulation, and gets no more time for that. */
  private boolean await(String name, BooleanSupplier condition) {
    Duration unscaled = job.timeout().dividedBy(job.scaled(Duration.ofNanos(1)).toNanos());
    return job.happensWithin(name, unscaled, condition)
        || (errors <= QUICK_ERRORS
            && job.happensWithin(name, job.timeout().minus(unscaled), condition));
  }

  private StackFailure stuck(String symptom) {
    if (errors <= MOST_PASSING_ERRORS) {
      return new StackFailure(
          FailureKind.HANG,
          "accept-goes-on",
          rank + " hangs in `accept`: it " + symptom + lastError());
    }
    return new StackFailure(
        FailureKind.REFUSAL,
        "listener-works",
        rank
            + "'s listener no longer works: it answered "
            + errors
            + " accepts in a row with an error, and "
            + symptom
            + (firstError.equals(lastError) ? "" : "; its first error was: " + firstError)
            + lastError());
  }

  private String lastError() {
    return lastError.isEmpty() ? "" : "; its last error was: " + lastError;
  }
}
