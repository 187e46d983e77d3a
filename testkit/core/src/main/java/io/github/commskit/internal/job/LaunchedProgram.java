package io.github.commskit.internal.job;

import io.github.commskit.internal.node.Launch;
import io.github.commskit.internal.process.ExitStatus;
import io.github.commskit.internal.process.SupervisedProcess;
import io.github.commskit.internal.program.RemoteShell;
import java.util.List;
import java.util.Map;

/**
 * All that a launcher starts on one other host. A shell that lasts is the parent of it all, as sshd
 * would be, so that faults and counts cover whatever comes.
 */
final class LaunchedProgram extends SlotProgram {
  private final SlotProgram launcher;
  private final RemoteShell remoteShell;
  private final Map<String, String> variables;

  LaunchedProgram(
      RankRequests rank,
      SlotProgram launcher,
      RemoteShell remoteShell,
      Map<String, String> variables) {
    super(rank, rank.toString());
    this.launcher = launcher;
    this.remoteShell = remoteShell;
    this.variables = variables;
  }

  @Override
  Launch launch() {
    RunningJob job = rank().job();
    Map<String, String> environment = rank().slot().environment(job.size());
    variables.forEach(environment::putIfAbsent);
    Launch shell =
        rank().slot().nextStart().applyToCommand(job.plainLaunch(List.of("/bin/sh"), environment));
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
