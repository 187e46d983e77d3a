package io.github.commskit.internal.program;

import io.github.commskit.internal.node.Launch;
import io.github.commskit.internal.process.ExitStatus;
import io.github.commskit.internal.process.SupervisedProcess;
import java.util.function.Supplier;

/** A command that the kit itself starts. */
public final class CommandProgram extends SlotProgram {
  private final Supplier<Launch> launch;
  private final Runnable beforeStart;

  public CommandProgram(
      ProgramHost rank, String who, Supplier<Launch> launch, Runnable beforeStart) {
    super(rank, who);
    this.launch = launch;
    this.beforeStart = beforeStart;
  }

  @Override
  Launch launch() {
    return launch.get();
  }

  @Override
  void release() {
    beforeStart.run();
    supervised().handle().endInput();
  }

  @Override
  public boolean hasExited() {
    return ifStarted().filter(SupervisedProcess::hasExited).isPresent();
  }

  @Override
  ExitStatus status() {
    return supervised().exitStatus().orElseThrow();
  }
}
