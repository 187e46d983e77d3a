package io.github.commskit.agent.internal.proc;

import io.github.commskit.agent.internal.os.Libc;
import java.util.regex.Pattern;

/**
 * A process's memory; all 0 once it is exiting.
 *
 * @param privateBytes what is resident and not backed by a file
 */
public record MemoryUse(long residentBytes, long privateBytes) {
  private static final long PAGE_BYTES = Libc.getpagesize();
  private static final Pattern OWN_SHARE =
      Pattern.compile("(?m)^(?:Pss_Anon|Pss_Shmem|SwapPss): +(\\d+) kB");

  public static MemoryUse of(int pid) {
    String[] pages = ProcFiles.readIfThere("/proc/" + pid + "/statm").split(" ", 4);
    if (pages.length < 4) {
      return new MemoryUse(0, 0);
    }
    long resident = Long.parseLong(pages[1]);
    return new MemoryUse(resident * PAGE_BYTES, (resident - Long.parseLong(pages[2])) * PAGE_BYTES);
  }

  /** Its share of the memory that the kernel cannot drop. This is slow to read. */
  public static long ownBytes(int pid) {
    long share =
        OWN_SHARE
            .matcher(ProcFiles.readIfThere("/proc/" + pid + "/smaps_rollup"))
            .results()
            .mapToLong(line -> Long.parseLong(line.group(1)) << 10)
            .sum();
    return share > 0 ? share : of(pid).privateBytes();
  }
}
