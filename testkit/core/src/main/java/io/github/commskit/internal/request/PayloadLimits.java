package io.github.commskit.internal.request;

import io.github.commskit.internal.KitException;
import io.github.commskit.internal.Text;
import io.github.commskit.wire.protocol.LineSplitter;

/** Refuses payloads that the rank protocol or this JVM's heap could not hold. */
final class PayloadLimits {
  /** Room for the rest of a line. */
  private static final int MOST_BYTES = LineSplitter.MAX_DATA_BYTES - 4096;

  /** An answer is held in hex, and once more while it is put together or decoded. */
  private static final int HEAP_BYTES_PER_BYTE = 4;

  private PayloadLimits() {}

  static void requireFits(String what, long bytes) {
    if (bytes > MOST_BYTES) {
      throw new KitException(
          what
              + " has "
              + Text.bytes(bytes)
              + ", and a line of the rank protocol holds less than "
              + Text.bytes(LineSplitter.MAX_DATA_BYTES)
              + " of data; use less");
    }
  }

  static void requireAllGatherFits(int sliceBytes, int members) {
    String what = "an allGather of " + members + " slices of " + Text.bytes(sliceBytes);
    long result = (long) sliceBytes * members;
    requireFits("the result of " + what, result);
    if (result * members * HEAP_BYTES_PER_BYTE > Runtime.getRuntime().maxMemory() * 3 / 4) {
      throw new KitException(
          "the results of "
              + what
              + " have "
              + Text.bytes(result * members)
              + " in all, which the kit cannot hold; use less");
    }
  }
}
