package io.github.commskit.agent.internal.os;

import com.sun.jna.LastErrorException;
import io.github.commskit.wire.agent.Command;
import java.io.IOException;

/** Resource limits. */
public final class Limits {
  private static final int RLIMIT_CORE = 4;
  private static final int RLIMIT_NOFILE = 7;
  private static final int RLIMIT_MEMLOCK = 8;

  private Limits() {}

  /**
   * Ranks crash on purpose here, and must not fill the user's project with core files. A dump that
   * goes to a program ignores every limit but 1, and that is too little for a file; see core(5).
   */
  public static void forbidCoreFiles() {
    long[] previous = new long[2];
    Libc.prlimit(0, RLIMIT_CORE, null, previous);
    long limit = previous[1] == 0 ? 0 : 1;
    Libc.prlimit(0, RLIMIT_CORE, new long[] {limit, limit}, null);
  }

  /** Acts as the owner: for anyone else it takes a capability that engines often cannot grant. */
  public static long set(Command.SetLimit command) throws IOException {
    int resource = command.limit() == Command.Limit.DESCRIPTORS ? RLIMIT_NOFILE : RLIMIT_MEMLOCK;
    return Namespaces.container(
        0,
        command.owner(),
        () -> {
          long[] previous = new long[2];
          try {
            Libc.prlimit(command.pid(), resource, null, previous);
            // No limit at all is -1.
            long soft =
                Long.compareUnsigned(command.value(), previous[1]) < 0
                    ? command.value()
                    : previous[1];
            Libc.prlimit(command.pid(), resource, new long[] {soft, previous[1]}, null);
            return previous[0];
          } catch (LastErrorException e) {
            if (e.getErrorCode() != Libc.ESRCH) {
              throw e;
            }
            // Another fault may have killed it just now.
            return command.value();
          }
        });
  }

  /** The agent's own soft limit, which its children inherit. */
  static long descriptors() {
    long[] limits = new long[2];
    Libc.prlimit(0, RLIMIT_NOFILE, null, limits);
    return limits[0];
  }
}
