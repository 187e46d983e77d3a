package io.github.commskit.wire.nccl;

import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The bootstrap format of one NCCL version, of RCCL, or of MSCCL++. No message carries a version,
 * so a peer must be told which it faces.
 */
public final class WireProfile {
  public static final WireProfile MSCCLPP = new WireProfile(0, false);

  /** NCCL 2.29's format, with a second transport handle in the check-in and in the answer. */
  public static final WireProfile RCCL = new WireProfile(22902, true);

  public static final WireProfile NEWEST_NCCL = new WireProfile(23203, false);

  private final int code;
  private final boolean rccl;

  private WireProfile(int code, boolean rccl) {
    this.code = code;
    this.rccl = rccl;
  }

  /**
   * Reads {@code mscclpp}, {@code rccl} or {@code nccl-2.26.2}, which may end in a build number.
   */
  public static Optional<WireProfile> parse(String wire) {
    if (wire.equals("mscclpp")) {
      return Optional.of(MSCCLPP);
    }
    if (wire.equals("rccl")) {
      return Optional.of(RCCL);
    }
    if (!wire.startsWith("nccl-2.")) {
      return Optional.empty();
    }
    String[] parts = wire.substring("nccl-2.".length()).replace('-', '.').split("\\.", -1);
    for (String part : parts) {
      int number = Digits.parse(part);
      if (number < 0 || number > 99) {
        return Optional.empty();
      }
    }
    int minor = Digits.parse(parts[0]);
    // The allGather changed within 2.28, so there the patch number cannot be left out.
    if (parts.length > 3 || (parts.length == 1 && minor == 28)) {
      return Optional.empty();
    }
    return ofVersionCode(20000 + minor * 100 + (parts.length > 1 ? Digits.parse(parts[1]) : 0));
  }

  /** Takes what {@code ncclGetVersion} gives, such as 22602. Known are 2.16 to 2.32. */
  public static Optional<WireProfile> ofVersionCode(int code) {
    boolean betweenAllGatherStyles = code > 22803 && code < 22807;
    return code >= 21600 && code < 23300 && !betweenAllGatherStyles
        ? Optional.of(new WireProfile(code, false))
        : Optional.empty();
  }

  /** The value of {@code wire} in the answer to {@code hello}. */
  public String name() {
    if (rccl) {
      return "rccl";
    }
    return isMscclpp() ? "mscclpp" : "nccl-2." + code / 100 % 100 + "." + code % 100;
  }

  /** NCCL's version code; 0 for MSCCL++. */
  public int versionCode() {
    return code;
  }

  public boolean isMscclpp() {
    return code == 0;
  }

  /** The job's cookie when the root's address is given in place of an id. */
  public long fixedAddressCookie() {
    return isMscclpp() ? 0xdeadbeefL : 0x0280028002800280L;
  }

  public int checkInBytes() {
    return checkInAddressOffset() + Addresses.BYTES + answerBytes();
  }

  int checkInAddressOffset() {
    if (code >= 22900) {
      return 20;
    }
    return code >= 22300 ? 16 : 8;
  }

  public int answerBytes() {
    return code >= 22300 ? (rccl ? 2 : 1) * TransportHandle.BYTES : Addresses.BYTES;
  }

  /** Whether the root answers a rank once its successor is in, and not only when all are. */
  public boolean answersEarly() {
    return code >= 22300;
  }

  /** Whether tagged messages have a listener of their own; if not, they use the ring's. */
  public boolean hasOwnMessageListener() {
    return code >= 22300;
  }

  /** The slice size of the first allGather on a new ring. */
  public int firstExchangeBytes() {
    if (code >= 22600) {
      return 120;
    }
    if (code >= 22400) {
      return 104;
    }
    return code >= 22300 ? 64 : Addresses.BYTES;
  }

  /** Whether the ranks of a new ring also swap the ids of their proxies' Unix sockets. */
  public boolean hasUnixSocketIds() {
    return code >= 22000;
  }

  /**
   * The tag of the connections on which a subset of the ranks runs an allGather. NCCL 2.21 and 2.22
   * use 0, which is also a tag of messages.
   */
  public int groupRingTag() {
    return code >= 22100 && code < 22300 ? 0 : 1 << 28;
  }

  /** Whether allGather sends both ways around the ring. */
  public boolean gathersBothWays() {
    return code >= 22807;
  }

  /**
   * Whether RAS has the format in {@code wire.ras}. NCCL 2.24 and 2.25 have an older one, and
   * RCCL's handshake needs a version that its profile does not have.
   */
  public boolean hasRas() {
    return code >= 22600 && !rccl;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof WireProfile profile && profile.code == code && profile.rccl == rccl;
  }

  @Override
  public int hashCode() {
    return code;
  }

  @Override
  public String toString() {
    return name();
  }
}
