package io.github.commskit.internal.process;

import io.github.commskit.FailureKind;
import io.github.commskit.StackFailure;
import io.github.commskit.wire.agent.ProcessDump;
import java.util.List;

/** A socket that a process has closed twice. It travels as the cause of its failure. */
public final class DoubleClose extends Exception {
  private static final long serialVersionUID = 1L;

  private final transient SupervisedProcess process;
  private final transient List<ProcessDump> closes;

  /** The second close comes first. */
  public DoubleClose(SupervisedProcess process, List<ProcessDump> closes) {
    super(null, null, false, false);
    this.process = process;
    this.closes = closes;
  }

  public StackFailure toFailure() {
    StackFailure failure =
        new StackFailure(
            FailureKind.WRONG_DATA,
            "socket-closed-once",
            process.who()
                + " closed a socket twice; the second close ends whatever has got that number in"
                + " between");
    failure.initCause(this);
    return failure;
  }

  public SupervisedProcess process() {
    return process;
  }

  public List<ProcessDump> closes() {
    return closes;
  }
}
