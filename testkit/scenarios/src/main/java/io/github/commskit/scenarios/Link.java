package io.github.commskit.scenarios;

import io.github.commskit.Call;
import io.github.commskit.Capability;
import io.github.commskit.Connection;
import io.github.commskit.FailureKind;
import io.github.commskit.Job;
import io.github.commskit.LeakCheck;
import io.github.commskit.Listener;
import io.github.commskit.PacketFault;
import io.github.commskit.Rank;
import io.github.commskit.Ranks;
import io.github.commskit.StackFailure;
import io.github.commskit.Unsupported;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;

/** An open connection, from the rank that connected to the one that accepted. */
record Link(Job job, Listener listener, Connection out, Connection in) {
  static final int USUAL_BYTES = 1000;

  /** Whether the stack cannot cancel a request, so that a timeout is only its program's doing. */
  static boolean isPolled(Job job) {
    return job.stack().declares("polled");
  }

  /** A leak check for a fault, against a connection with none. */
  static LeakCheck faultLeaks(Job job, Ranks counted) {
    Runnable clean = () -> runWhole(job);
    return counted.leaks().warmUp(clean).control(clean);
  }

  /** A rank whose every call is traced needs longer: emulation slows the tracer as well. */
  static Rank traced(Job job, int rank) {
    return job.rank(rank).within(job.scaled(job.timeout()));
  }

  /** Listens. Neither end has begun to open. */
  static Link prepare(Job job, Rank connector, Rank acceptor) {
    Listener listener = acceptor.listen();
    return new Link(
        job, listener, connector.connectionTo(listener.handle()), listener.nextConnection());
  }

  static Link open(Job job, Rank connector, Rank acceptor) {
    Link link = prepare(job, connector, acceptor);
    job.awaitAll(List.of(link.out.beginOpen(), link.in.beginOpen()));
    return link;
  }

  /** From rank 0 to rank 1. */
  static Link open(Job job) {
    return open(job, job.rank(0), job.rank(1));
  }

  static void runWhole(Job job) {
    open(job).useAndClose();
  }

  static void proveRecovery(Job job) {
    job.during("on a new connection after the fault", () -> runWhole(job));
  }

  void transfer(int bytes) {
    transfer(bytes, bytes, job.timeout());
  }

  /** Sends seeded bytes to a read that has room for {@code room}, and checks what arrives. */
  void transfer(int bytes, int room, Duration timeout) {
    byte[] sent = job.payload(bytes);
    Call write = out.beginWrite(sent, timeout);
    Call read = in.beginRead(room, timeout);
    job.awaitAll(List.of(write, read));
    requireSame("`read`", read.data(), sent);
  }

  void requireSame(String source, byte[] got, byte[] sent) {
    if (!Arrays.equals(got, sent)) {
      throw new StackFailure(
          FailureKind.WRONG_DATA,
          "read-data",
          in.rank()
              + " got wrong data from "
              + source
              + ": "
              + (got.length == sent.length
                  ? "byte " + Arrays.mismatch(got, sent) + " of " + sent.length + " differs"
                  : got.length + " bytes, where " + sent.length + " were written"));
    }
  }

  StackFailure readFromNowhere() {
    return new StackFailure(
        FailureKind.WRONG_DATA,
        "read-needs-a-message",
        in.rank() + " answered `read` with ok, although no message can have reached it");
  }

  static void requireHit(PacketFault fault) {
    if (fault.packets() == 0) {
      throw Unsupported.faultNotSetUp(
          "the transport's data does not take the path that the fault is on");
    }
  }

  void use() {
    transfer(USUAL_BYTES);
  }

  void useAndClose() {
    use();
    close();
  }

  void close() {
    out.close();
    in.close();
    listener.close();
  }

  void discard() {
    out.discard();
    in.discard();
    listener.discard();
  }

  /**
   * Gives up a connection whose request may never finish, after a brief wait. A rank that is
   * blocked in it, with no deadline to end that, is replaced.
   *
   * @return whether the rank's process is still the same
   */
  static boolean abandon(Job job, Connection connection, Call request) {
    request.endsWithin(Jobs.shortTimeout(job));
    connection.pause();
    if (job.stack().offers(Capability.DEADLINE) || request.endsWithin(job.timeout())) {
      connection.discard();
      return true;
    }
    connection.rank().process().restart();
    return false;
  }

  /** Like {@link #abandon}, for scenarios that must go on with the same process. */
  static void abandonInPlace(Job job, Connection connection, Call request) {
    if (!abandon(job, connection, request)) {
      throw Unsupported.faultNotSetUp(
          "the stack blocks while its peer is missing, and does not declare `deadline`");
    }
  }
}
