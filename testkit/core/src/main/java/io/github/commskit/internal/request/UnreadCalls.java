package io.github.commskit.internal.request;

import io.github.commskit.internal.evidence.Event;
import io.github.commskit.internal.observe.IdleWaiter;
import io.github.commskit.internal.process.JobMonitor;
import io.github.commskit.internal.slot.JobProcesses;
import io.github.commskit.wire.protocol.Answer;
import io.github.commskit.wire.protocol.Status;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/** The requests whose answers a scenario has never asked for. */
public final class UnreadCalls {
  private static final Set<String> COLLECTIVES =
      Set.of("join", "allgather", "barrier", "leave", "allreduce", "split");

  private final JobProcesses processes;
  private final Set<SentCall> calls = new LinkedHashSet<>();

  public UnreadCalls(JobProcesses processes) {
    this.processes = processes;
  }

  void add(SentCall call) {
    calls.add(call);
  }

  void remove(SentCall call) {
    calls.remove(call);
  }

  /**
   * Awaits a collective that all ranks have entered with no fault, since that must succeed. Any
   * other request may rightly fail or wait, so the message says that it was left open.
   */
  public void finish() {
    List<SentCall> left =
        calls.stream().filter(call -> call.client().process().isRunning()).toList();
    JobMonitor monitor = processes.monitor();
    if (!left.isEmpty() && monitor.timeline().since(0).stream().noneMatch(Event::isFault)) {
      for (List<SentCall> alike :
          left.stream()
              .collect(
                  Collectors.groupingBy(
                      call -> call.exchange().verb(), LinkedHashMap::new, Collectors.toList()))
              .values()) {
        if (COLLECTIVES.contains(alike.get(0).exchange().verb())
            && alike.size() == processes.size()
            && alike.stream().map(SentCall::client).distinct().count() == alike.size()) {
          SentCall.awaitAll(alike);
        }
      }
    }
    if (left.stream().anyMatch(call -> call.exchange().answer().isEmpty())) {
      IdleWaiter.await(monitor, processes.running());
    }
    for (SentCall call : left) {
      Optional<Answer> answer = call.exchange().answer();
      if (answer.filter(given -> given.status() == Status.OK).isEmpty()) {
        monitor
            .timeline()
            .warn(
                "the scenario left `"
                    + call.exchange().verb()
                    + "` of "
                    + call.rank()
                    + " open and never awaited it; it got "
                    + answer.map(String::valueOf).orElse("no answer"));
      }
    }
  }
}
