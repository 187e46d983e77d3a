package io.github.commskit.rank.internal.verbs;

import io.github.commskit.rank.Transport;
import io.github.commskit.rank.internal.TransportOffer;
import io.github.commskit.rank.internal.library.SystemLibraries;
import io.github.commskit.rank.internal.net.EventLoop;
import java.util.Map;

/** The {@code verbs} transport. */
public final class VerbsOffer implements TransportOffer {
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
  public boolean isAvailable(Map<String, String> environment) {
    return SystemLibraries.isInstalled(Ibverbs.SONAME);
  }

  @Override
  public Transport open(EventLoop loop, Map<String, String> environment) {
    return VerbsTransport.create(loop, environment);
  }
}
