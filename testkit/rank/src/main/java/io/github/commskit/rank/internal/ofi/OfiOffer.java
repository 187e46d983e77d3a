package io.github.commskit.rank.internal.ofi;

import io.github.commskit.rank.Transport;
import io.github.commskit.rank.internal.TransportOffer;
import io.github.commskit.rank.internal.library.SystemLibraries;
import io.github.commskit.rank.internal.net.EventLoop;
import java.io.IOException;
import java.util.Map;

/** The transports {@code ofi-tcp} and {@code ofi-verbs}: one code on two providers. */
public final class OfiOffer implements TransportOffer {
  private final boolean rdma;

  private OfiOffer(boolean rdma) {
    this.rdma = rdma;
  }

  public static OfiOffer tcp() {
    return new OfiOffer(false);
  }

  public static OfiOffer verbs() {
    return new OfiOffer(true);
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
  public boolean hasRails() {
    return true;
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
