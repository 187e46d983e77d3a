package io.github.commskit.wire.ras;

import java.net.InetSocketAddress;
import java.util.Arrays;
import java.util.Comparator;

/** The order of peers around the RAS ring: by family, then IP, then port. */
public enum AddressOrder implements Comparator<InetSocketAddress> {
  INSTANCE;

  @Override
  public int compare(InetSocketAddress left, InetSocketAddress right) {
    byte[] leftIp = left.getAddress().getAddress();
    byte[] rightIp = right.getAddress().getAddress();
    int order =
        leftIp.length == rightIp.length
            ? Arrays.compareUnsigned(leftIp, rightIp)
            : leftIp.length - rightIp.length;
    return order != 0 ? order : left.getPort() - right.getPort();
  }
}
