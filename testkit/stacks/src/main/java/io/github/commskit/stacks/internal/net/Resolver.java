package io.github.commskit.stacks.internal.net;

import io.github.commskit.wire.nccl.Addresses;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.UnknownHostException;

/** Looks up addresses that are given as text. Needs no lock. */
public final class Resolver {
  private Resolver() {}

  /** Takes {@code HOST:PORT} or {@code [IPV6]:PORT}. */
  public static InetSocketAddress resolve(String address) throws IOException {
    InetSocketAddress parsed = Addresses.parse(address);
    try {
      return new InetSocketAddress(InetAddress.getByName(parsed.getHostString()), parsed.getPort());
    } catch (UnknownHostException e) {
      throw new IOException("cannot resolve `" + address + "`: " + e.getMessage(), e);
    }
  }
}
