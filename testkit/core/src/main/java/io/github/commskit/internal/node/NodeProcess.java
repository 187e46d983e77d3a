package io.github.commskit.internal.node;

import io.github.commskit.wire.agent.Command;
import io.github.commskit.wire.agent.Observation;
import io.github.commskit.wire.agent.Observation.Part;
import java.util.Optional;
import java.util.Set;

/** A program on a node, with all its descendants. */
public interface NodeProcess {
  /** Queues bytes for its standard input; never blocks. */
  void write(byte[] bytes);

  void endInput();

  /** Gives the number of processes that got the signal. */
  int signal(int number);

  /** Returns once its processes are gone, with their number. */
  int kill();

  /** Skips the scenario if it cannot be looked at: an unknown count must not pass for 0. */
  Observation observe(Part... parts);

  /** An earlier one saves work if the program has not run since. */
  Command.Activity activity(Optional<Command.Activity> earlier);

  /** Lets these threads give way to all others, where that can be undone by naming none. */
  void lowerPriority(Set<Integer> threads);

  /** Sets a soft limit of one of its processes, and gives the one that it had. */
  long setLimit(int pid, Command.Limit limit, long value);

  /** The bytes of memory at which it is killed. */
  long memoryLimit();

  ProcessTracer tracer();
}
