package io.github.commskit.internal.job;

import io.github.commskit.Program;
import io.github.commskit.Unsupported;
import io.github.commskit.internal.Closer;
import io.github.commskit.internal.Text;
import io.github.commskit.internal.node.Launch;
import io.github.commskit.internal.program.LauncherFiles;
import io.github.commskit.internal.program.RemoteShell;
import io.github.commskit.internal.settings.Placeholders;
import io.github.commskit.internal.settings.Settings;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Prepares the runs of {@code comms.program} or {@code comms.launcher} in one job. */
final class JobPrograms implements AutoCloseable {
  private final RunningJob job;
  private final JobPlan plan;
  private final Closer lastRun = new Closer();
  private @Nullable RemoteShell remoteShell;
  private int runs;
  private boolean serverAwaited;

  JobPrograms(RunningJob job, JobPlan plan) {
    this.job = job;
    this.plan = plan;
  }

  List<Program> prepare() {
    if (!plan.settings().isPlainProgram()) {
      throw new Unsupported(
          "the scenario is for a plain program; name one in comms.program or comms.launcher");
    }
    lastRun.close();
    runs++;
    serverAwaited = false;
    slots().forEach(slot -> slot.log().beginRun());
    job.hosts().nameEachOther().forEach(job.timeline()::remark);
    Map<String, String> common =
        Map.of(
            "WORLD_SIZE", String.valueOf(job.size()),
            "MASTER_ADDR", job.rank(0).host().address(),
            "MASTER_PORT", String.valueOf(job.rank(0).host().unusedPort()));
    List<SlotProgram> programs =
        plan.settings().commandKind() == Settings.CommandKind.LAUNCHER
            ? launched(common)
            : copies(common);
    programs.forEach(program -> lastRun.onClose(program::reset));
    return List.copyOf(programs);
  }

  private List<SlotProgram> copies(Map<String, String> common) {
    List<SlotProgram> copies = new ArrayList<>();
    boolean serverFirst =
        Placeholders.namesIn(plan.settings().command()).contains(Placeholders.SERVER);
    for (RankSlot slot : slots()) {
      String rank = String.valueOf(slot.index());
      Map<String, String> variables = new TreeMap<>(common);
      variables.putAll(
          Map.of("RANK", rank, "GROUP_RANK", rank, "LOCAL_RANK", "0", "LOCAL_WORLD_SIZE", "1"));
      Map<String, String> values = new TreeMap<>(variables);
      values.put(Placeholders.SERVER, slot.index() == 0 ? "" : job.rank(0).host().address());
      Supplier<Launch> launch =
          () -> {
            Map<String, String> environment = slot.environment(job.size());
            environment.putAll(variables);
            return launch(slot, values, environment);
          };
      copies.add(
          new CommandProgram(
              job.rank(slot.index()),
              Text.rank(slot.index()),
              launch,
              serverFirst && slot.index() > 0 ? () -> awaitServer(copies.get(0)) : () -> {}));
    }
    return copies;
  }

  /**
   * A server may listen in other ways than by TCP, so the clients also go on when it has long been
   * idle.
   */
  private void awaitServer(SlotProgram server) {
    if (!serverAwaited && server.ifStarted().isPresent()) {
      serverAwaited = true;
      String name = "rank 0 to listen";
      BooleanSupplier listens = () -> server.hasExited() || !server.listeners().isEmpty();
      if (!job.happensWithin(name, job.timeout(), listens)) {
        job.happensWithin(
            name,
            job.timing().start(1),
            () -> listens.getAsBoolean() || !server.supervised().handle().activity().busy());
      }
      if (!listens.getAsBoolean()) {
        job.note("rank 0 listens on no TCP port, so the others started when it was idle");
      }
    }
  }

  private List<SlotProgram> launched(Map<String, String> common) {
    RankSlot first = slots().get(0);
    // Launchers take a colon for the start of a count.
    List<RemoteShell.Host> hosts =
        slots().stream()
            .map(
                slot ->
                    new RemoteShell.Host(
                        slot.node(),
                        slot.address().contains(":") ? slot.node().hostName() : slot.address(),
                        slot.environment(job.size()),
                        job.timing().start(1)))
            .toList();
    RemoteShell shell =
        lastRun.add(
            new RemoteShell(
                hosts,
                first.directories().ofTheJob().resolve("launcher-" + runs),
                job.monitor(),
                job.timeline()));
    remoteShell = shell;
    LauncherFiles files = shell.open();
    Map<String, String> variables = new TreeMap<>(files.variables());
    variables.putAll(common);
    Map<String, String> values = new TreeMap<>(files.placeholders());
    values.putAll(common);
    Supplier<Launch> launch =
        () -> {
          Map<String, String> environment = first.environment(job.size());
          variables.forEach(environment::putIfAbsent);
          environment.put(
              "PATH", files.directory() + ":" + environment.getOrDefault("PATH", "/usr/bin:/bin"));
          return launch(first, values, environment);
        };
    List<SlotProgram> programs =
        new ArrayList<>(List.of(new CommandProgram(job.rank(0), "the launcher", launch, () -> {})));
    for (int rank = 1; rank < job.size(); rank++) {
      programs.add(new LaunchedProgram(job.rank(rank), programs.get(0), shell, common));
    }
    return programs;
  }

  private Launch launch(
      RankSlot slot, Map<String, String> values, Map<String, String> environment) {
    return slot.nextStart()
        .apply(job.plainLaunch(Placeholders.fill(plan.settings().command(), values), environment));
  }

  /** Runs them with no fault, and gives the time that they took. */
  Duration runClean() {
    List<Program> programs = prepare();
    Duration limit = job.timing().start(job.size()).plus(job.timeout());
    long start = System.nanoTime();
    job.during(
        "in a run with no fault, which may take comms.startTimeout and comms.timeout together",
        () -> {
          programs.forEach(Program::start);
          programs
              .subList(0, remoteShell == null ? programs.size() : 1)
              .forEach(program -> program.awaitExit(limit));
        });
    Optional.ofNullable(remoteShell).ifPresent(RemoteShell::requireEveryHostUsed);
    return Duration.ofNanos(System.nanoTime() - start);
  }

  private List<RankSlot> slots() {
    return job.processes().slots();
  }

  @Override
  public void close() {
    lastRun.close();
  }
}
