package io.github.commskit.wire.nccl;

/** What a connection is for, as its hello says. */
public enum SocketType {
  UNKNOWN(0),
  BOOTSTRAP(1),
  PROXY(2),
  NET_SOCKET(3),
  NET_IB(4),
  RAS(5);

  private final int code;

  SocketType(int code) {
    this.code = code;
  }

  public int code() {
    return code;
  }
}
