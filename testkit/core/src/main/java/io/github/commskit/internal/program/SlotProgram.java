package io.github.commskit.internal.program;

import io.github.commskit.FailureKind;
import io.github.commskit.Port;
import io.github.commskit.Program;
import io.github.commskit.RankProcess;
import io.github.commskit.StackFailure;
import io.github.commskit.internal.Text;
import io.github.commskit.internal.node.Launch;
import io.github.commskit.internal.process.ExitStatus;
import io.github.commskit.internal.process.JobMonitor;
import io.github.commskit.internal.process.SupervisedProcess;
import io.github.commskit.internal.process.Symptom;
import io.github.commskit.internal.slot.PlainCommand;
import io.github.commskit.internal.slot.RankSlot;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A plain program on a rank's host. Its process is made on first need, and waits until it is
 * started.
 */
abstract class SlotProgram implements Program, PlainCommand {
  private static final Duration INTERVAL = Duration.ofMillis(20);

  private final ProgramHost rank;
  private final String who;
  private @Nullable PlainProcess process;
  private boolean mayFail;
  private boolean started;

  SlotProgram(ProgramHost rank, String who) {
    this.rank = rank;
    this.who = who;
    rank.slot().programs().add(this);
  }

  abstract Launch launch();

  /** Lets the process, which is waiting, do its work. */
  abstract void release();

  /** Only when it has exited. */
  abstract ExitStatus status();

  final PlainProcess plain() {
    if (process == null) {
      RankSlot slot = rank.slot();
      PlainProcess made =
          new PlainProcess(
              new SupervisedProcess(slot.index(), who, slot.node(), slot.log(), monitor()),
              monitor());
      made.setMayFail(mayFail);
      made.start(launch());
      process = made;
    }
    return process;
  }

  @Override
  public final SupervisedProcess supervised() {
    return plain().supervised();
  }

  @Override
  public final Optional<SupervisedProcess> ifStarted() {
    return started ? Optional.of(supervised()) : Optional.empty();
  }

  @Override
  public final void reset() {
    Optional.ofNullable(process).ifPresent(old -> old.supervised().kill());
    process = null;
    started = false;
  }

  @Override
  public final ProgramHost rank() {
    return rank;
  }

  @Override
  public final Program mayFail() {
    mayFail = true;
    Optional.ofNullable(process).ifPresent(made -> made.setMayFail(true));
    return this;
  }

  @Override
  public final Program mustStay(boolean must) {
    plain().setMustStay(must);
    if (must && hasExited()) {
      throw earlyExit("stay");
    }
    return this;
  }

  @Override
  public final void stop(Duration limit) {
    requireStarted();
    plain().stop();
    awaitExit("exit on SIGTERM", limit);
  }

  @Override
  public final Program start() {
    if (started) {
      throw new IllegalStateException(who + " has been started; restart its process first");
    }
    plain();
    started = true;

    release();
    return this;
  }

  @Override
  public final int awaitExit(Duration limit) {
    return awaitExit("exit", limit);
  }

  private int awaitExit(String act, Duration limit) {
    requireStarted();
    if (!monitor().poll("the exit of " + who, limit, INTERVAL, this::hasExited)) {
      throw hang(act, limit);
    }
    supervised().requireNoMemoryFault();
    return status().code();
  }

  @Override
  public final String awaitLine(String regex, Duration limit) {
    Pattern pattern = Pattern.compile(regex);
    return await("print a line with `" + regex + "`", limit, () -> plain().firstLine(pattern));
  }

  @Override
  public final Port awaitPort(int number, Duration limit) {
    return await(
        "listen on port " + number,
        limit,
        () -> process().listeners().stream().filter(port -> port.number() == number).findFirst());
  }

  private <T> T await(String act, Duration limit, Supplier<Optional<T>> look) {
    requireStarted();
    List<T> found = new ArrayList<>();
    // The exit is asked for first, since all output has come by then.
    BooleanSupplier ended =
        () -> {
          boolean exited = hasExited();
          look.get().ifPresent(found::add);
          return exited || !found.isEmpty();
        };
    if (!monitor().poll(who + " to " + act, limit, INTERVAL, ended)) {
      throw hang(act, limit);
    } else if (found.isEmpty()) {
      throw earlyExit(act);
    }
    return found.get(0);
  }

  private StackFailure earlyExit(String act) {
    return new Symptom(rank.index(), "early exit")
        .toFailure(
            status().kind(),
            who + " " + status() + ", and did not " + act + supervised().log().lastOutput());
  }

  private StackFailure hang(String act, Duration limit) {
    return new Symptom(rank.index(), act.replaceAll("\\d+", "N"))
        .toFailure(
            FailureKind.HANG,
            who
                + " hangs: it did not "
                + act
                + " within "
                + Text.seconds(limit)
                + supervised().log().lastOutput());
  }

  private void requireStarted() {
    if (!started) {
      throw new IllegalStateException(who + " has not been started");
    }
  }

  @Override
  public final List<Port> listeners() {
    return ifStarted().map(rank::listenersOf).orElse(List.of());
  }

  @Override
  public final RankProcess process() {
    return rank.processOf(this);
  }

  private JobMonitor monitor() {
    return rank.monitor();
  }

  @Override
  public final String toString() {
    return who;
  }
}
