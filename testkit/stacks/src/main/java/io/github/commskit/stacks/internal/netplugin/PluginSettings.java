package io.github.commskit.stacks.internal.netplugin;

import io.github.commskit.wire.nccl.WireProfile;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What the user says about a plugin, where its table cannot.
 *
 * @param needsRdma null leaves the decision to the adapter
 * @param wire {@code nccl}, or the NCCL version, if the plugin has NCCL's hello and handle
 * @param flush whether to call iflush although the device takes no CUDA memory
 */
record PluginSettings(
    int abi,
    @Nullable Boolean needsRdma,
    @Nullable String wire,
    boolean cookie,
    boolean peerLoss,
    boolean flush,
    boolean tracing) {
  private static final String ABI = "COMMS_PLUGIN_ABI";
  private static final String NEEDS_RDMA = "COMMS_PLUGIN_NEEDS_RDMA";
  private static final String WIRE = "COMMS_PLUGIN_WIRE";
  private static final String COOKIE = "COMMS_PLUGIN_COOKIE";
  private static final String PEER_LOSS = "COMMS_PLUGIN_PEER_LOSS";
  private static final String FLUSH = "COMMS_PLUGIN_FLUSH";

  /** The versions are those that the plugin exports, newest first. */
  static PluginSettings of(Map<String, String> environment, List<Integer> versions)
      throws IOException {
    String wire = environment.get(WIRE);
    if (wire != null && !wire.equals("nccl") && WireProfile.parse(wire).isEmpty()) {
      throw new IOException(WIRE + "=" + wire + " is not a known wire format, such as nccl");
    }
    return new PluginSettings(
        abi(environment.get(ABI), versions),
        environment.containsKey(NEEDS_RDMA) ? flag(environment, NEEDS_RDMA) : null,
        wire,
        flag(environment, COOKIE),
        flag(environment, PEER_LOSS),
        flag(environment, FLUSH),
        "TRACE".equalsIgnoreCase(environment.get("NCCL_DEBUG")));
  }

  private static int abi(@Nullable String wanted, List<Integer> versions) throws IOException {
    for (int version : versions) {
      if (wanted == null || wanted.equals(Integer.toString(version))) {
        return version;
      }
    }
    throw new IOException(ABI + "=" + wanted + " is not among the plugin's versions " + versions);
  }

  private static boolean flag(Map<String, String> environment, String variable) throws IOException {
    String value = environment.getOrDefault(variable, "false");
    if (!value.equals("true") && !value.equals("false")) {
      throw new IOException(variable + " must be `true` or `false`, not `" + value + "`");
    }
    return value.equals("true");
  }
}
