package io.github.commskit.internal.model;

import io.github.commskit.wire.protocol.Answer;
import io.github.commskit.wire.protocol.Status;
import java.time.Duration;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;

/** What carries out a plan's steps: real ranks, or a stack that is only imagined. */
public interface Driver {
  /** A fault that has been set. */
  interface InForce {
    /** Whether it has lasted so long that a stack may have given up. */
    boolean hasLastedLong();

    boolean hasKilled();

    void undo();
  }

  void send(Request request);

  /** Does not wait. */
  Optional<Answer> answer(Request request);

  /** Whether its timeout has about run out. */
  boolean hasExpired(Request request);

  /** Waits for an answer that is due, and fails if none comes. {@code expected} is a hint. */
  void await(Request request, Status expected);

  /** Waits for an answer that need not come. */
  void awaitIfItComes(Request request);

  /** Asks for no further step of a connect or an accept, and waits for the present one. */
  void pause(Request request);

  /** Repeats a part until it gives true, and fails with a hang if that takes too long. */
  void repeat(int rank, BooleanSupplier untilReady);

  /** Lets the ranks do what they can. */
  void settle();

  void sleep(Duration duration);

  InForce inject(Injection fault);

  /** Fails with the request's error. */
  void refuse(Request request);

  /** Fails with what the check gives, if it gives anything. */
  void check(Request request, Supplier<Optional<Violation>> check);

  void note(String text);

  /** Says that all of a plan has been undone. Another may follow. */
  void endPlan();
}
