package io.github.commskit.internal.observe;

import com.google.gson.GsonBuilder;
import io.github.commskit.internal.Parallel;
import io.github.commskit.internal.ReportFiles;
import io.github.commskit.internal.node.Node;
import io.github.commskit.internal.node.RdmaDevice;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** Saves by how much each rank's RDMA counters rose during a scenario. */
public record RdmaRecord(List<RdmaDevice> devices, List<Map<String, Long>> before, Path file)
    implements AutoCloseable {
  public static RdmaRecord begin(List<Node> nodes, Path file) {
    List<RdmaDevice> devices = nodes.stream().flatMap(node -> node.rdma().stream()).toList();
    return new RdmaRecord(devices, Parallel.map(devices, RdmaDevice::counters), file);
  }

  @Override
  public void close() {
    List<Map<String, Long>> rises = Parallel.map(devices, RdmaDevice::counters);
    for (int rank = 0; rank < devices.size(); rank++) {
      Map<String, Long> earlier = before.get(rank);
      rises.get(rank).replaceAll((name, now) -> now - earlier.getOrDefault(name, 0L));
    }
    ReportFiles.write(file, new GsonBuilder().setPrettyPrinting().create().toJson(rises));
  }
}
