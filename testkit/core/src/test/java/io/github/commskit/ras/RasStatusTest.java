package io.github.commskit.ras;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Set;
import org.junit.jupiter.api.Test;

class RasStatusTest {
  /** In the layout of NCCL 2.32.3. */
  private static final String REPORT =
      """
      Job summary
      ===========

        Nodes  Processes         GPUs  Processes     GPUs
      (total)   per node  per process    (total)  (total)
            2        2-3            1          5        5

      Communicators... (0.521s)
      =============

      Group     Comms     Nodes     Ranks     Ranks     Ranks    Status  Errors
          #  in group  per comm  per node  per comm  in group
          0         1         2       1-2         5         3   RUNNING      OK
          1         2         1         2         2         4   RUNNING      OK

      Errors
      ======

      INCOMPLETE
        Missing communicator data from 1 job process
        Process 1609 on node 127.0.0.1 managing GPU 0

      DEAD
        1 job process is considered dead (unreachable via the RAS network)
        Process 30641 on node 127.0.0.1 managing GPU 2

      Warnings
      ========

      """;

  @Test
  void tellsTheMissingFromTheDead() {
    assertThat(RasStatus.parse(REPORT))
        .contains(new RasStatus(7, Set.of(1609), Set.of(30641), REPORT));
  }

  @Test
  void aReportThatIsCutShortIsNone() {
    assertThat(RasStatus.parse(REPORT.substring(0, REPORT.indexOf("DEAD")))).isEmpty();
  }
}
