package io.github.commskit.internal.request;

import io.github.commskit.FailureKind;
import io.github.commskit.StackFailure;
import java.util.Arrays;
import java.util.Map;

/** Checks the result of an allGather, and says how it is wrong. */
final class AllGatherCheck {
  private AllGatherCheck() {}

  /** The slices are of one size, and in the order in which they must arrive. */
  static void check(String who, byte[] result, Map<Integer, byte[]> slices) {
    int size = slices.values().iterator().next().length;
    if (result.length != size * slices.size()) {
      throw new StackFailure(
          FailureKind.WRONG_DATA,
          "allgather-length",
          who
              + " got wrong data from `allgather`: "
              + result.length
              + " bytes, where "
              + slices.size()
              + " slices of "
              + size
              + " make "
              + size * slices.size());
    }
    int from = 0;
    for (Map.Entry<Integer, byte[]> expected : slices.entrySet()) {
      byte[] got = Arrays.copyOfRange(result, from, from + size);
      int mismatch = Arrays.mismatch(got, expected.getValue());
      if (mismatch >= 0) {
        String how =
            slices.entrySet().stream()
                .filter(other -> size > 1 && Arrays.equals(other.getValue(), got))
                .map(other -> "holds the slice of rank " + other.getKey())
                .findFirst()
                .orElse(
                    String.format(
                        "has %02x at byte %d of %d, where %02x was sent",
                        got[mismatch], mismatch, size, expected.getValue()[mismatch]));
        throw new StackFailure(
            FailureKind.WRONG_DATA,
            "allgather-data",
            who
                + " got wrong data from `allgather`: the place of rank "
                + expected.getKey()
                + " "
                + how);
      }
      from += size;
    }
  }
}
