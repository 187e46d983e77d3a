package io.github.commskit.internal.program;

import io.github.commskit.internal.KitException;
import io.github.commskit.internal.node.Launch;
import io.github.commskit.internal.process.ExitStatus;
import io.github.commskit.internal.process.JobMonitor;
import io.github.commskit.internal.process.SupervisedProcess;
import io.github.commskit.internal.process.Symptom;
import java.nio.charset.StandardCharsets;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Owns a process that speaks no protocol: keeps its output, and judges its exit. Thread-safe. */
public final class PlainProcess implements SupervisedProcess.Owner {
  private static final int MOST_KEPT_CHARACTERS = 1 << 20;
  private static final int SIGTERM = 15;

  /** A shell's and the loader's statuses for a program that cannot be run or found. */
  private static final Set<Integer> NOT_STARTED = Set.of(126, 127);

  /** The loader exits with 1 after this. */
  private static final Pattern OLD_LIBRARY =
      Pattern.compile(": version `\\S+' not found \\(required by ");

  private final SupervisedProcess process;
  private final JobMonitor monitor;
  private final StringBuilder output = new StringBuilder();
  private final StringBuilder errors = new StringBuilder();
  private volatile boolean mayFail;
  private volatile boolean mustStay;
  private volatile boolean stopping;

  public PlainProcess(SupervisedProcess process, JobMonitor monitor) {
    this.process = process;
    this.monitor = monitor;
  }

  public void start(Launch launch) {
    process.start(launch, this);
  }

  public SupervisedProcess supervised() {
    return process;
  }

  public void setMayFail(boolean may) {
    mayFail = may;
  }

  void setMustStay(boolean must) {
    mustStay = must;
  }

  void stop() {
    mustStay = false;
    stopping = true;
    process.handle().signal(SIGTERM);
  }

  @Override
  public void onStdout(byte[] bytes) {
    process.log().onStdout(bytes);
    keep(output, bytes);
  }

  @Override
  public void onStderr(byte[] bytes) {
    keep(errors, bytes);
  }

  private void keep(StringBuilder stream, byte[] bytes) {
    synchronized (this) {
      stream.append(new String(bytes, StandardCharsets.UTF_8));
      stream.delete(0, stream.length() > MOST_KEPT_CHARACTERS ? MOST_KEPT_CHARACTERS / 2 : 0);
    }
    monitor.changed();
  }

  /** A line counts when it has ended, or the program has. */
  public synchronized Optional<String> firstLine(Pattern pattern) {
    return Stream.of(output, errors)
        .flatMap(
            stream ->
                stream
                    .substring(
                        0, process.hasExited() ? stream.length() : stream.lastIndexOf("\n") + 1)
                    .lines())
        .filter(pattern.asPredicate())
        .findFirst();
  }

  @Override
  public Optional<Throwable> onExit(ExitStatus status) {
    if (!mustStay
        && (status.isSuccess()
            || (mayFail && !status.isMemoryFault())
            || (stopping && status.signal() == SIGTERM))) {
      return Optional.empty();
    }
    return Optional.of(
        NOT_STARTED.contains(status.code()) || firstLine(OLD_LIBRARY).isPresent()
            ? new KitException(
                process.who()
                    + " could not be started, or could not start another program: it "
                    + status
                    + process.log().lastOutput())
            : new Symptom(process.rank(), status.toString())
                .toFailure(
                    status.kind(),
                    process.who()
                        + " "
                        + status
                        + (status.isSuccess() ? ", where it had to stay" : "")
                        + process.log().lastOutput()));
  }
}
