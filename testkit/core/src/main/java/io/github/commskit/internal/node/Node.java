package io.github.commskit.internal.node;

import io.github.commskit.internal.agent.ProgramListener;
import java.time.Duration;
import java.util.Optional;

/** A place for one rank: a host, as far as the rank can tell. A job has it for its whole time. */
public interface Node {
  String hostName();

  /** How many times longer things take here than on the machine itself. */
  int slowdown();

  /** Starts a program, whose events go to the listener. */
  NodeProcess spawn(Launch launch, ProgramListener listener);

  NodeNetwork network();

  Optional<RdmaDevice> rdma();

  NodeFiles files();

  /** Says what has become of the node if it is no longer fit for ranks. */
  Optional<String> loss();

  /** For a guest, the time for which its processor has waited for one of the machine's; else 0. */
  Duration stolenTime();

  /** What the user types to attach gdb to one of the node's processes. */
  String debugCommand(int pid);

  /** Ends the processes that its programs have left, and deletes their temporary files. */
  void reset();
}
