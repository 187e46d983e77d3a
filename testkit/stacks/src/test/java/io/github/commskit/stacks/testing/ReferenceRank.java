package io.github.commskit.stacks.testing;

import io.github.commskit.rank.testing.ServedRank;
import io.github.commskit.stacks.internal.ReferenceStack;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;

public final class ReferenceRank {
  private ReferenceRank() {}

  /** A reference rank on loopback that has said hello. The variables come as name, value, ... */
  public static ServedRank start(String... variables) throws IOException {
    Map<String, String> environment =
        new HashMap<>(Map.of("NCCL_SOCKET_IFNAME", "=lo", "NCCL_RAS_ENABLE", "0"));
    for (int i = 0; i < variables.length; i += 2) {
      environment.put(variables[i], variables[i + 1]);
    }
    ServedRank rank = new ServedRank(ReferenceStack::open, environment);
    rank.ok("hello protocol=1");
    return rank;
  }
}
