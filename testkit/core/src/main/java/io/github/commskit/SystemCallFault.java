package io.github.commskit;

import java.util.List;

/**
 * A fault in a rank's system calls. If the scenario fails, its message says where the fault hit.
 */
public interface SystemCallFault extends Fault {
  /**
   * One call, in a form that is the same from run to run.
   *
   * @param socket by its order since the fault began: "socket 2", "accepted socket 1", or "earlier
   *     socket 1" for one that was there before; empty for a verbs call
   * @param nth its number among that socket's calls of its name
   */
  record Site(String call, String socket, int nth) {
    @Override
    public String toString() {
      return call + (nth == 1 ? "" : " number " + nth) + (socket.isEmpty() ? "" : " of " + socket);
    }
  }

  /** How many calls it has acted on: the proof that it mattered. */
  int hits();

  /** The chosen calls that the rank has made, whichever {@link SystemCalls#nth} is, in order. */
  List<Site> sites();
}
