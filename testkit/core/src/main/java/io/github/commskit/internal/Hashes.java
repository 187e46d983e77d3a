package io.github.commskit.internal;

import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.Collection;
import java.util.HexFormat;

/** Short names for contents. */
public final class Hashes {
  private Hashes() {}

  /** The first bytes of the parts' SHA-256. */
  public static String hex(int bytes, Collection<byte[]> parts) {
    try {
      MessageDigest hash = MessageDigest.getInstance("SHA-256");
      parts.forEach(hash::update);
      return HexFormat.of().formatHex(hash.digest(), 0, bytes);
    } catch (NoSuchAlgorithmException e) {
      throw new IllegalStateException("every JDK has SHA-256", e);
    }
  }
}
