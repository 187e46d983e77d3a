package io.github.commskit.wire.agent;

/** One end of a socket. The host is a numeric address. */
public record Endpoint(String host, int port) {
  public boolean isWildcard() {
    return host.equals("0.0.0.0") || host.equals("::");
  }

  public boolean isLoopback() {
    return host.startsWith("127.") || host.equals("::1");
  }

  public boolean isIpv6() {
    return host.contains(":");
  }

  @Override
  public String toString() {
    return (isIpv6() ? "[" + host + "]" : host) + ":" + port;
  }
}
