package io.github.commskit.stacks.internal.ofi;

import io.github.commskit.rank.Capability;
import io.github.commskit.rank.Transport;
import io.github.commskit.stacks.internal.library.SystemLibraries;
import io.github.commskit.stacks.internal.net.EventLoop;
import io.github.commskit.stacks.internal.net.TransportProvider;
import java.io.IOException;
import java.util.List;
import java.util.Map;

/** The transports {@code ofi-tcp} and {@code ofi-verbs}: one code on two providers. */
public final class OfiProvider implements TransportProvider {
  private final boolean rdma;

  private OfiProvider(boolean rdma) {
    this.rdma = rdma;
  }

  public static OfiProvider tcp() {
    return new OfiProvider(false);
  }

  public static OfiProvider verbs() {
    return new OfiProvider(true);
  }

  @Override
  public String name() {
    return rdma ? "ofi-verbs" : "ofi-tcp";
  }

  @Override
  public boolean needsRdma() {
    return rdma;
  }

  @Override
  public boolean speaksHello() {
    return false;
  }

  @Override
  public List<Capability> capabilities() {
    // libfabric's tcp provider drops a connection whose first header does not come in one read.
    return rdma ? List.of(Capability.RAILS) : List.of(Capability.RAILS, Capability.WHOLE_IO);
  }

  @Override
  public boolean isAvailable(Map<String, String> environment) {
    return SystemLibraries.isInstalled(Libfabric.SONAME);
  }

  @Override
  public Transport open(EventLoop loop, Map<String, String> environment) throws IOException {
    return OfiTransport.open(rdma ? Libfabric.VERBS : Libfabric.TCP, environment);
  }
}
