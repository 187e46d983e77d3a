package io.github.commskit.internal.program;

import io.github.commskit.internal.node.Launch;
import io.github.commskit.internal.process.ExitStatus;
import io.github.commskit.internal.process.SupervisedProcess;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;

/**
 * All that a launcher starts on one other host. A shell that lasts is the parent of it all, as sshd
 * would be, so that faults and counts cover whatever comes.
 */
final class LaunchedProgram extends SlotProgram {
  private final SlotProgram launcher;
  private final RemoteShell remoteShell;
  private final Supplier<Map<String, String>> environment;

  LaunchedProgram(
      ProgramHost rank,
      SlotProgram launcher,
      RemoteShell remoteShell,
      Supplier<Map<String, String>> environment) {
    super(rank, rank.toString());
    this.launcher = launcher;
    this.remoteShell = remoteShell;
    this.environment = environment;
  }

  @Override
  Launch launch() {
    Launch shell = rank().slot().launchOfCommand(List.of("/bin/sh"), environment.get());
    return new Launch(
        shell.command(),
        shell.environment(),
        shell.directory(),
        shell.extraDescriptors(),
        shell.traceCrashes(),
        false,
        List.of());
  }

  @Override
  void release() {
    remoteShell.admit(rank().index(), plain());
  }

  @Override
  public boolean hasExited() {
    return launcher.hasExited()
        && ifStarted().filter(shell -> shell.hasExited() || isAlone(shell)).isPresent();
  }

  /** The shell collects its children only when it has more to do. */
  private static boolean isAlone(SupervisedProcess shell) {
    return shell.handle().observe().processes().stream()
            .filter(process -> process.task().state() != 'Z')
            .count()
        <= 1;
  }

  @Override
  ExitStatus status() {
    return launcher.status();
  }
}
