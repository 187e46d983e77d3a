package io.github.commskit.stacks.internal.verbs;

import io.github.commskit.rank.Capability;
import io.github.commskit.rank.Transport;
import io.github.commskit.stacks.internal.library.SystemLibraries;
import io.github.commskit.stacks.internal.net.EventLoop;
import io.github.commskit.stacks.internal.net.TransportProvider;
import java.io.IOException;
import java.util.List;
import java.util.Map;

/** The {@code verbs} transport. */
public final class VerbsProvider implements TransportProvider {
  @Override
  public String name() {
    return "verbs";
  }

  @Override
  public boolean needsRdma() {
    return true;
  }

  @Override
  public boolean speaksHello() {
    return true;
  }

  @Override
  public List<Capability> capabilities() {
    return List.of(Capability.PEER_LOSS);
  }

  @Override
  public boolean isAvailable(Map<String, String> environment) {
    return SystemLibraries.isInstalled(Ibverbs.SONAME);
  }

  @Override
  public Transport open(EventLoop loop, Map<String, String> environment) throws IOException {
    return VerbsTransport.create(loop, environment);
  }
}
