package io.github.commskit.stacks.internal.netplugin;

import io.github.commskit.rank.Capability;
import io.github.commskit.rank.RankStack;
import io.github.commskit.stacks.internal.library.HostedStack;
import io.github.commskit.stacks.internal.library.Libc;
import io.github.commskit.stacks.internal.library.LibraryFile;
import java.io.File;
import java.io.IOException;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The {@code net-plugin} stack: one transport, which is the plugin's first device. */
public final class NetPluginStack extends HostedStack {
  private static final List<String> TRANSPORTS = List.of("default");

  private final CudaStandIn cuda = new CudaStandIn();
  private @Nullable IOException initFailure;
  private int devices = -1;

  @Override
  protected void requireExports(LibraryFile file) throws IOException {
    PluginTable.versionsIn(file);
  }

  @Override
  protected RankStack open(LibraryFile file, Libc libc, Map<String, String> environment)
      throws IOException {
    PluginSettings settings = PluginSettings.of(environment, PluginTable.versionsIn(file));
    // The default makes libfabric ask for a larger completion queue than Soft-RoCE has.
    libc.defaultVariable("FI_UNIVERSE_SIZE", "16");
    if (!new File("/dev/nvidiactl").exists()) {
      cuda.install(libc, file.machine());
    }
    long address = file.load().address(PluginTable.symbol(settings.abi()));
    PluginTable plugin =
        new PluginTable(address, settings.abi(), new PluginLog(libc, settings.tracing()));
    boolean needsRdma =
        settings.needsRdma() != null
            ? settings.needsRdma()
            : usesVerbs(file, environment) || devices(plugin) == 0;
    String note = "The plugin runs through ABI v" + settings.abi() + ", with host memory.";
    RankStack stack =
        RankStack.named("net-plugin")
            .withVersion((plugin.name() + " v" + settings.abi()).strip().replaceAll("[^!-~]+", "-"))
            .withDetail("note", URLEncoder.encode(note, StandardCharsets.UTF_8))
            .withTransportNames(TRANSPORTS, needsRdma ? TRANSPORTS : List.of(), List.of())
            // No call of the ABI may block, so every wait is the adapter's and can end on time.
            .withCapabilities(Capability.DEADLINE)
            .withTransport(() -> new PluginTransport(plugin, devices(plugin)));
    if (settings.wire() != null) {
      stack = stack.withWire(settings.wire());
    }
    return settings.cookie() ? stack.withCapabilities(Capability.COOKIE) : stack;
  }

  private static boolean usesVerbs(LibraryFile file, Map<String, String> environment) {
    return file.dependencies().contains("libibverbs.so.1")
        || environment.getOrDefault("FI_PROVIDER", "").startsWith("verbs");
  }

  /** Initialises the plugin at the first call only: one that failed is not fit for another try. */
  private int devices(PluginTable plugin) throws IOException {
    if (initFailure == null && devices < 0) {
      try {
        devices = plugin.init();
      } catch (IOException e) {
        initFailure = e;
      }
    }
    if (initFailure != null) {
      throw initFailure;
    }
    return devices;
  }
}
