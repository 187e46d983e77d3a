package io.github.commskit.internal.observe;

import io.github.commskit.internal.Text;
import io.github.commskit.internal.observe.Holding.Kind;
import io.github.commskit.wire.agent.Observation;
import io.github.commskit.wire.agent.Observation.Descriptor;
import io.github.commskit.wire.agent.Observation.ProcessState;
import io.github.commskit.wire.agent.Observation.SocketState;
import io.github.commskit.wire.agent.Observation.Task;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** All that one rank holds at one moment. */
record Inventory(List<Holding> holdings) {
  /** Threads that a JVM or the kernel starts and stops by itself. */
  private static final Pattern RUNTIME_THREAD =
      Pattern.compile(
          "C[12] CompilerThre.*|GC Thread#.*|G1 .*|ParGC Thread.*|Z(Worker|Driver).*|Sweeper"
              + " thread|process reaper.*|iou-wrk-.*");

  static Inventory take(Subject subject) {
    List<Holding> holdings = new ArrayList<>(of(subject.observe()).holdings());
    holdings.addAll(RdmaDevice.objects(subject.node()));
    return new Inventory(holdings);
  }

  static Inventory of(Observation observation) {
    List<Holding> holdings = new ArrayList<>();
    for (ProcessState process : observation.processes()) {
      Task task = process.task();
      holdings.add(
          new Holding(
              Kind.PROCESS,
              "process " + identity(task),
              "process " + task.name() + (task.state() == 'Z' ? " (zombie)" : "")));
      process
          .descriptors()
          .forEach(descriptor -> holdings.add(holding(identity(task), descriptor)));
      process.threads().stream()
          .filter(
              thread ->
                  thread.id() != task.id() && !RUNTIME_THREAD.matcher(thread.name()).matches())
          .forEach(
              thread ->
                  holdings.add(
                      new Holding(
                          Kind.THREAD, "thread " + identity(thread), "thread " + thread.name())));
    }
    return new Inventory(holdings);
  }

  private static String identity(Task task) {
    return task.id() + "@" + task.startTicks();
  }

  private static Holding holding(String process, Descriptor descriptor) {
    String target = descriptor.target();
    String identity = process + " " + descriptor.number() + " " + target;
    SocketState socket = descriptor.socket();
    if (socket != null && socket.protocol().equals("unix")) {
      return new Holding(Kind.UNIX_SOCKET, identity, socket.toString());
    } else if (socket != null) {
      String peer = socket.remote().port() == 0 ? "" : " <-> " + socket.remote().host();
      return new Holding(
          Kind.SOCKET,
          identity,
          socket.protocol() + " " + socket.state(),
          socket.protocol() + " " + socket.local() + peer + " " + socket.state());
    } else if (descriptor.isSocket()) {
      return new Holding(Kind.SOCKET, identity, "socket that was reset or never connected");
    } else if (target.startsWith("pipe:")) {
      return new Holding(Kind.PIPE, identity, "pipe");
    }
    return new Holding(
        target.startsWith("anon_inode:") ? Kind.EVENT_DESCRIPTOR : Kind.FILE, identity, target);
  }

  /** What is here and not there, by identity. */
  Inventory notIn(Inventory other) {
    Set<String> known = other.holdings.stream().map(Holding::identity).collect(Collectors.toSet());
    return new Inventory(
        holdings.stream().filter(holding -> !known.contains(holding.identity())).toList());
  }

  /** Takes out one thing for each thing of the same variety in the other. */
  Inventory less(Inventory allowance) {
    List<String> varieties =
        new ArrayList<>(allowance.holdings.stream().map(Holding::variety).toList());
    List<Holding> rest = new ArrayList<>();
    for (Holding holding : holdings) {
      if (!varieties.remove(holding.variety())) {
        rest.add(holding);
      }
    }
    return new Inventory(rest);
  }

  /** What is new since the earlier moment, apart from what took the place of its like. */
  Inventory gainedSince(Inventory earlier) {
    return notIn(earlier).less(earlier.notIn(this));
  }

  boolean isEmpty() {
    return holdings.isEmpty();
  }

  boolean provesALeak() {
    return holdings.stream().anyMatch(holding -> holding.kind().oneIsALeak);
  }

  /** Such as "20 sockets and 1 thread". */
  String totals() {
    Map<Kind, Long> counts =
        holdings.stream()
            .collect(Collectors.groupingBy(Holding::kind, TreeMap::new, Collectors.counting()));
    return counts.isEmpty()
        ? "0"
        : counts.entrySet().stream()
            .map(count -> Text.count(count.getValue(), count.getKey().noun()))
            .collect(Collectors.joining(" and "));
  }

  /** Such as "20 x tcp 10.0.0.3:40213 <-> 10.0.0.9 CLOSE_WAIT". */
  List<String> details() {
    return holdings.stream()
        .collect(Collectors.groupingBy(Holding::detail, LinkedHashMap::new, Collectors.counting()))
        .entrySet()
        .stream()
        .map(count -> count.getValue() + " x " + count.getKey())
        .toList();
  }
}
