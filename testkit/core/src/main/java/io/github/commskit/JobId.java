package io.github.commskit;

import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** What ranks need to find their root: the stack's opaque id, or the root's address. */
public final class JobId {
  private final byte[] bytes;
  private final @Nullable String address;
  private final int size;

  private JobId(byte[] bytes, @Nullable String address, int size) {
    this.bytes = bytes.clone();
    this.address = address;
    this.size = size;
  }

  public static JobId of(byte[] bytes, int size) {
    return new JobId(bytes, null, size);
  }

  /** A job whose root is, or will be, at {@code HOST:PORT}. */
  public static JobId at(String address, int size) {
    return new JobId(new byte[0], address, size);
  }

  /** Empty for a job that is found by address. */
  public byte[] bytes() {
    return bytes.clone();
  }

  public Optional<String> address() {
    return Optional.ofNullable(address);
  }

  public int size() {
    return size;
  }

  /** The same job as a rank sees it that is wrong about its size. */
  public JobId withSize(int claimedSize) {
    return new JobId(bytes, address, claimedSize);
  }
}
