package io.github.commskit.scenarios;

import io.github.commskit.Call;
import io.github.commskit.Connection;
import io.github.commskit.Job;
import io.github.commskit.Listener;
import io.github.commskit.Port;
import io.github.commskit.Rank;
import io.github.commskit.StackFailure;
import java.util.List;
import java.util.Optional;

/** A listener that is kept in {@code accept}: asked again whenever a stray has ended one. */
final class Acceptor {
  private final Job job;
  private final Rank rank;
  private Post post;
  private String lastError = "";

  /** The listener, its TCP ports, and the accept that is open, once there is one. */
  private record Post(
      Listener listener, List<Port> ports, Connection connection, Optional<Call> accept) {}

  Acceptor(Job job, Rank rank) {
    this.job = job;
    this.rank = rank;
    this.post = listen(rank);
  }

  /** The ports that came with the listener; all of them if it shares an older one. */
  private static Post listen(Rank rank) {
    List<Port> before = rank.listeners();
    Listener listener = rank.listen();
    List<Port> all = rank.listeners();
    List<Port> fresh = all.stream().filter(port -> !before.contains(port)).toList();
    return new Post(
        listener, fresh.isEmpty() ? all : fresh, listener.nextConnection(), Optional.empty());
  }

  Listener listener() {
    return post.listener();
  }

  Round beVisited(Behaviour behaviour) {
    if (!post.ports().isEmpty() && post.ports().stream().noneMatch(Port::isOpen)) {
      throw new StackFailure(rank + " closed its listener after a stray" + lastError);
    }
    Round round = Round.visit(post.ports(), behaviour.at(job.stack(), post.listener()));
    Round.requireAny(List.of(round));
    return round;
  }

  /** Keeps an accept open, and says whether it has given a connection. */
  boolean hasAccepted() {
    Optional<Call> accept = post.accept();
    if (accept.isPresent() && !accept.get().hasEnded()) {
      return false;
    }
    Connection next = post.connection();
    if (accept.isPresent()) {
      Optional<String> refusal = accept.get().error();
      if (refusal.isEmpty()) {
        return true;
      }
      lastError = "; its last error was: " + refusal.get();
      next.discard();
      next = post.listener().nextConnection();
    }
    post =
        new Post(post.listener(), post.ports(), next, Optional.of(next.beginOpen(Jobs.held(job))));
    return false;
  }

  /** Waits until the rank has taken the strays from the kernel's queue, or accepted one. */
  void drain() {
    if (!job.happensWithin(
        "a stray to leave the accept queue",
        job.timeout(),
        () -> hasAccepted() || post.ports().stream().anyMatch(port -> port.waiting() == 0))) {
      throw new StackFailure(
          rank + " hangs in `accept`: it left a stray in the accept queue" + lastError);
    }
  }

  /** Lets the rank deal with all strays so far, and says whether it accepted one as its peer. */
  boolean tookAStray() {
    hasAccepted();
    job.settle();
    return hasAccepted();
  }

  /** After a connection has been accepted: a listener need not give a second one. */
  void startOver() {
    post.connection().discard();
    post.listener().discard();
    post = listen(rank);
  }

  Link admit(Rank connector) {
    Connection out = connector.connectionTo(post.listener().handle());
    Call connect = out.beginOpen();
    boolean ended =
        job.happensWithin(
            "the valid peer to be accepted",
            job.timeout(),
            () -> hasAccepted() || (connect.hasEnded() && !connect.succeeds()));
    if (!ended) {
      throw new StackFailure(
          rank + " hangs in `accept`: it did not take the valid peer" + lastError);
    }
    connect.await();
    return new Link(job, post.listener(), out, post.connection());
  }
}
