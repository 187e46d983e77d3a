package io.github.commskit.it;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.commskit.SystemCalls;
import io.github.commskit.internal.Closer;
import io.github.commskit.internal.evidence.Timeline;
import io.github.commskit.internal.fault.ChosenCalls;
import io.github.commskit.internal.fault.Faults;
import io.github.commskit.internal.fault.Hosts;
import io.github.commskit.internal.fault.ProcessFaults;
import io.github.commskit.internal.node.Launch;
import io.github.commskit.internal.node.Node;
import io.github.commskit.internal.node.NodeNetwork;
import io.github.commskit.internal.process.ExitStatus;
import io.github.commskit.internal.process.JobClock;
import io.github.commskit.internal.process.JobMonitor;
import io.github.commskit.internal.process.RankLog;
import io.github.commskit.internal.process.SupervisedProcess;
import io.github.commskit.internal.run.StartedRuntime;
import io.github.commskit.internal.runtime.Lease;
import io.github.commskit.internal.settings.Secrets;
import io.github.commskit.internal.time.Timing;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.regex.Pattern;

/** Real hosts with nothing but the kit's faults on them, and a program on the first. */
final class FaultBench implements AutoCloseable {
  private static final Duration LIMIT = Duration.ofSeconds(60);
  private static final Secrets NO_SECRETS = new Secrets(List.of());
  private static final String LOOK =
      "nft -s list ruleset 2>&-; tc qdisc show dev eth0; ip -br addr; ip route; cd /proc/sys/net;"
          + " exec grep . core/somaxconn ipv4/neigh/eth0/app_solicit ipv6/conf/lo/disable_ipv6"
          + " ipv6/conf/eth0/disable_ipv6 ipv6/conf/eth0/addr_gen_mode";

  /**
   * The engine's own table, a dead end's far side, link-local addresses, and numbers that the
   * kernel gives.
   */
  private static final Pattern INCIDENTAL =
      Pattern.compile(
          String.join(
              "|",
              "(?m)^table ip nat(.*\\R)*?}\\R",
              "^end.*\\R",
              "fe80::\\S+/64 ",
              "@\\w+",
              " +\\p{XDigit}+:\\d*(?= )",
              " (refcnt|seed) \\d+"));

  private final Closer closer = new Closer();
  private final Path directory = Places.fresh("faults");
  private final StringBuffer output = new StringBuffer();
  private final Timeline timeline;
  private final JobMonitor monitor;
  private final RankLog log;
  private final List<Node> nodes;
  private final Faults faults;
  private final Hosts hosts;
  private SupervisedProcess program;

  FaultBench(Function<Closer, StartedRuntime> source, int count, boolean guests) {
    StartedRuntime runtime = source.apply(closer);
    Lease lease = runtime.nodes().lease(count, guests);
    nodes = lease.nodes();
    timeline = closer.add(new Timeline(directory.resolve("transcript.log"), NO_SECRETS));
    monitor =
        new JobMonitor(new JobClock(runtime.clock(), new Timing(LIMIT, LIMIT), false), timeline);
    log = closer.add(new RankLog(0, directory.resolve("rank.log"), timeline, NO_SECRETS));
    faults = new Faults(timeline);
    closer.onClose(() -> lease.giveBack().accept(!faults.undoFailed()));
    closer.add(faults);
    hosts = new Hosts(nodes, faults, monitor, LIMIT, new AtomicInteger());
    closer.onClose(() -> Optional.ofNullable(program).ifPresent(SupervisedProcess::kill));
  }

  Hosts hosts() {
    return hosts;
  }

  Faults faults() {
    return faults;
  }

  Timeline timeline() {
    return timeline;
  }

  NodeNetwork network(int rank) {
    return nodes.get(rank).network();
  }

  /**
   * All that a fault can change about the hosts, without what differs from one time to the next.
   */
  String look() {
    StringBuilder all = new StringBuilder();
    for (Node node : nodes) {
      all.append(
          INCIDENTAL
              .matcher(node.network().run("sh", "-c", LOOK))
              .replaceAll("")
              .replaceAll(" +", " "));
      for (String file : List.of("/etc/hosts", "/etc/resolv.conf")) {
        Path copy = directory.resolve("copy");
        node.files().copy(Path.of(file), 4096, copy);
        all.append(RunningBuild.read(copy));
      }
    }
    return all + "address " + hosts.of(0).address();
  }

  /** Replaces the program by a new one, which has made its sockets when this returns. */
  void start(Path executable) {
    Optional.ofNullable(program).ifPresent(SupervisedProcess::kill);
    program = new SupervisedProcess(0, "rank 0", nodes.get(0), log, monitor);
    program.start(
        new Launch(List.of(executable.toString()), Map.of(), directory),
        new SupervisedProcess.Owner() {
          @Override
          public void onStdout(byte[] bytes) {
            output.append(new String(bytes, StandardCharsets.UTF_8));
          }

          @Override
          public Optional<Throwable> onExit(ExitStatus status) {
            return Optional.empty();
          }
        });
    ask("poll");
  }

  SupervisedProcess program() {
    return program;
  }

  ProcessFaults process() {
    return new ProcessFaults(program, faults, monitor, LIMIT);
  }

  SystemCalls calls(String name) {
    return ChosenCalls.named(this::program, faults, List.of(name));
  }

  void tell(String step) {
    output.setLength(0);
    program.handle().write((step + "\n").getBytes(StandardCharsets.UTF_8));
  }

  String ask(String step) {
    tell(step);
    return answer();
  }

  String answer() {
    await("an answer", () -> output.toString().endsWith("\n"));
    return output.toString().strip();
  }

  void await(String what, BooleanSupplier condition) {
    assertThat(monitor.poll(what, LIMIT, Duration.ofMillis(2), condition)).as(what).isTrue();
  }

  @Override
  public void close() {
    closer.close();
  }
}
