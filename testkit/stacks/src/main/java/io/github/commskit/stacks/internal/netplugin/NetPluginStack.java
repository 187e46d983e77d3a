package io.github.commskit.stacks.internal.netplugin;

import io.github.commskit.rank.Capability;
import io.github.commskit.rank.RankStack;
import io.github.commskit.stacks.internal.library.HostedStack;
import io.github.commskit.stacks.internal.library.Libc;
import io.github.commskit.stacks.internal.library.LibraryFile;
import io.github.commskit.stacks.internal.library.NativeHost;
import java.io.File;
import java.io.IOException;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;

/** The {@code net-plugin} stack: one transport, which is the plugin's first device. */
public final class NetPluginStack extends HostedStack {
  private static final String SYMBOL = "ncclNetPlugin_v";
  private static final List<String> TRANSPORTS = List.of("default");

  private final CudaStandIn cuda = new CudaStandIn();

  @Override
  protected void requireExports(LibraryFile file) throws IOException {
    versionsIn(file);
  }

  /** The versions that the library exports and the kit knows, newest first. Never empty. */
  private static List<Integer> versionsIn(LibraryFile file) throws IOException {
    Set<String> candidates = new HashSet<>();
    for (int version = 1; version <= 4 * PluginTable.NEWEST; version++) {
      candidates.add(SYMBOL + version);
    }
    Set<String> exported = file.exported(candidates).keySet();
    List<Integer> known = new ArrayList<>();
    for (int version = PluginTable.NEWEST; version >= PluginTable.OLDEST; version--) {
      if (exported.contains(SYMBOL + version)) {
        known.add(version);
      }
    }
    if (known.isEmpty()) {
      throw file.problem(
          "exports no known table: none of "
              + SYMBOL
              + PluginTable.OLDEST
              + " to "
              + SYMBOL
              + PluginTable.NEWEST
              + (exported.isEmpty() ? "" : ", only " + String.join(", ", new TreeSet<>(exported))));
    }
    return known;
  }

  @Override
  protected RankStack open(LibraryFile file, NativeHost host, Map<String, String> environment)
      throws IOException {
    PluginSettings settings = PluginSettings.of(environment, versionsIn(file));
    Libc libc = host.libc();
    host.dieOfSigpipe();
    // The default makes libfabric ask for a larger completion queue than Soft-RoCE has.
    libc.defaultVariable("FI_UNIVERSE_SIZE", "16");
    if (!new File("/dev/nvidiactl").exists()) {
      cuda.install(libc, file.machine());
    }
    long address = host.calls().load(file).address(SYMBOL + settings.abi());
    PluginTable plugin =
        new PluginTable(
            address,
            settings.abi(),
            "the plugin's",
            new PluginLog(libc, settings.tracing()),
            host.calls());
    boolean needsRdma =
        settings.needsRdma() != null
            ? settings.needsRdma()
            : usesVerbs(file, environment) || plugin.devices() == 0;
    String note = "The plugin runs through ABI v" + settings.abi() + ", with host memory.";
    RankStack stack =
        RankStack.named("net-plugin")
            .withVersion((plugin.name() + " v" + settings.abi()).strip().replaceAll("[^!-~]+", "-"))
            .withDetail("note", URLEncoder.encode(note, StandardCharsets.UTF_8))
            .withTransportNames(TRANSPORTS, needsRdma ? TRANSPORTS : List.of(), List.of());
    if (settings.wire() != null) {
      stack =
          stack.withDetail(
              settings.wire().equals("nccl") ? "transport-wire" : "wire", settings.wire());
    }
    if (settings.cookie()) {
      stack = stack.withCapabilities(Capability.COOKIE);
    }
    if (settings.peerLoss()) {
      stack = stack.withCapabilities(Capability.PEER_LOSS);
    }
    return PluginTransport.addTo(stack, plugin, settings.flush(), false);
  }

  private static boolean usesVerbs(LibraryFile file, Map<String, String> environment) {
    return file.dependencies().contains("libibverbs.so.1")
        || environment.getOrDefault("FI_PROVIDER", "").startsWith("verbs");
  }
}
