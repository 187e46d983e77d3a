package io.github.commskit.internal.observe;

import com.google.gson.GsonBuilder;
import io.github.commskit.internal.Directories;
import io.github.commskit.internal.Parallel;
import io.github.commskit.internal.runtime.Node;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** Saves by how much each rank's RDMA counters rose during a scenario. */
public record RdmaRecord(List<Node> nodes, List<Map<String, Long>> before, Path file)
    implements AutoCloseable {
  public static RdmaRecord begin(List<Node> nodes, Path file) {
    return new RdmaRecord(nodes, Parallel.map(nodes, RdmaDevice::counters), file);
  }

  @Override
  public void close() {
    List<Map<String, Long>> rises = Parallel.map(nodes, RdmaDevice::counters);
    for (int rank = 0; rank < nodes.size(); rank++) {
      Map<String, Long> earlier = before.get(rank);
      rises.get(rank).replaceAll((name, now) -> now - earlier.getOrDefault(name, 0L));
    }
    Directories.write(file, new GsonBuilder().setPrettyPrinting().create().toJson(rises));
  }
}
