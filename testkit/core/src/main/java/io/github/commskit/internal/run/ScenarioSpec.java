package io.github.commskit.internal.run;

import io.github.commskit.Capability;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * One id of the catalogue.
 *
 * @param variant the value of the method's enum parameter
 * @param ranks the job's size, or 0 for {@code comms.ranks}
 * @param ranksPerHost or 0 for {@code comms.ranksPerHost}
 * @param rdma whether it asks for hosts with an RDMA device, whatever its stack needs
 */
public record ScenarioSpec(
    String id,
    String checks,
    Class<?> owner,
    Optional<Enum<?>> variant,
    Optional<String> transport,
    Set<Capability> needs,
    int ranks,
    int minRanks,
    int ranksPerHost,
    boolean rdma) {
  /** What a selection may call it: its id, or its id with the class's package. */
  public List<String> names() {
    return id.contains("#") ? List.of(id, owner.getPackageName() + "." + id) : List.of(id);
  }
}
