package io.github.commskit.stacks.internal.ofi;

import java.io.IOException;
import java.util.Map;

/** The rail counts that both ends must agree on. All rails map onto the rank's one endpoint. */
record Rails(int data, int control) {
  static Rails of(Map<String, String> environment) throws IOException {
    return new Rails(
        count(environment, "COMMS_DATA_RAILS"), count(environment, "COMMS_CONTROL_RAILS"));
  }

  private static int count(Map<String, String> environment, String variable) throws IOException {
    String text = environment.getOrDefault(variable, "1");
    String complaint = variable + " must be a rail count of 1 or more, not '" + text + "'";
    try {
      int count = Integer.parseInt(text);
      if (count < 1) {
        throw new IOException(complaint);
      }
      return count;
    } catch (NumberFormatException e) {
      throw new IOException(complaint, e);
    }
  }

  void requireSame(Rails peer) throws IOException {
    requireSame("data", data, peer.data);
    requireSame("control", control, peer.control);
  }

  private static void requireSame(String kind, int own, int peer) throws IOException {
    if (own != peer) {
      throw new IOException(
          "the peer's " + kind + " rail count is " + peer + ", and this rank's is " + own);
    }
  }
}
