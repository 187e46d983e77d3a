package io.github.commskit.stacks.internal.net;

import java.io.DataInputStream;
import java.io.FileInputStream;
import java.io.IOException;

/** The kernel's random bytes. SecureRandom would load a few hundred classes to get the same. */
public final class KernelRandom {
  private KernelRandom() {}

  public static byte[] bytes(int count) throws IOException {
    byte[] bytes = new byte[count];
    try (DataInputStream in = new DataInputStream(new FileInputStream("/dev/urandom"))) {
      in.readFully(bytes);
    }
    return bytes;
  }
}
