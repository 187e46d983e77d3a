package io.github.commskit.internal.inspection;

import io.github.commskit.FailureKind;
import io.github.commskit.internal.evidence.Failure;
import io.github.commskit.internal.fault.Faults;
import io.github.commskit.internal.node.Node;
import io.github.commskit.internal.runtime.ReachabilityCheck;
import io.github.commskit.internal.slot.JobProcesses;
import io.github.commskit.internal.slot.RankSlot;
import io.github.commskit.wire.agent.ProcessDump;
import java.util.List;
import java.util.Optional;

/** Finds the causes of a failure that are the kit's or the machine's. */
public record KitTrouble(JobProcesses processes, Faults faults, RankOutput output) {
  public Optional<String> lostHost() {
    return nodes().stream().distinct().flatMap(node -> node.loss().stream()).findFirst();
  }

  /** Throws {@link RuntimeLostException} if no later job could run either. */
  public Optional<String> behind(Failure failure) {
    if (lostHost().isEmpty()) {
      requireNetwork();
    }
    return lostHost()
        .or(this::standInError)
        .or(() -> output.sanitizerTrouble().filter(words -> failure.kind() == FailureKind.EXIT))
        .or(() -> missingInstruction().filter(words -> failure.kind() == FailureKind.CRASH));
  }

  /** Another rank's death may have been announced before the line that tells its cause. */
  private Optional<String> standInError() {
    return processes.slots().stream()
        .flatMap(slot -> slot.log().standInError().stream())
        .findFirst();
  }

  /** Throws if a cluster's network has broken since its hosts last reached each other. */
  private void requireNetwork() {
    if (nodes().get(0).network().isAClusters() && !faults.dropsPackets()) {
      new ReachabilityCheck().require(nodes());
    }
  }

  /** An emulated processor lacks instructions that the machine's has. */
  private Optional<String> missingInstruction() {
    return processes.monitor().processes().stream()
        .filter(process -> process.node().slowdown() > 1)
        .filter(process -> process.crashes().stream().anyMatch(ProcessDump::unknownInstruction))
        .findFirst()
        .map(
            process ->
                "no verdict on the stack: "
                    + process.who()
                    + " used an instruction that an emulated guest lacks, such as one of AVX;"
                    + " build with -march=x86-64-v2, or use a machine with KVM");
  }

  private List<Node> nodes() {
    return processes.slots().stream().map(RankSlot::node).toList();
  }
}
