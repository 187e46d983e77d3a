package io.github.commskit.it;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Debian's RCCL on the simulated GPU. The expectations are measurements of those releases. */
@Order(Build.TAKES_LONG)
class RcclIT {
  private static final String EVERY_CHANGE =
      """
      rendezvous.basic      | all   | passed
      comm.allreduce        | all   | unsupported | `allreduce`
      stray.root.close      | 7.2.4 | passed
      stray.root.close      | 5.4.3 | failed | ended the rendezvous root
      comm.nonblocking-init | 7.2.4 | failed | did not answer `join`
      comm.nonblocking-init | 5.4.3 | unsupported
      comm.split-after-loss | 7.2.4 | failed | SIGSEGV | with no color
      """;

  private static final String SLOWER =
      """
      comm.cycles             | 7.2.4 | passed
      comm.cycles             | 5.4.3 | failed | GPU events
      comm.split              | 7.2.4 | passed
      comm.shrink             | 7.2.4 | passed
      comm.peer-killed        | all   | passed
      comm.abort-collective   | 7.2.4 | passed
      comm.abort-collective   | 5.4.3 | failed | sockets | thread
      comm.abort-init         | 7.2.4 | failed | kept | sockets
      comm.stray.silent       | 7.2.4 | failed | hangs
      barrier.holds           | 7.2.4 | passed
      stray.root.wrong-cookie | 7.2.4 | passed
      stray.root.wrong-cookie | 5.4.3 | failed
      stray.root.http         | 7.2.4 | passed
      stray.root.http         | 5.4.3 | failed | ended the rendezvous root
      stray.root.silent       | all   | failed | hangs
      stray.root.hello-only   | 7.2.4 | failed
      """;

  private static Build rccl(String version) {
    return RcclImage.stack(version).with("ranks", 2).with("timeout", 5);
  }

  @Test
  void release724InsideAnImage() {
    Outcome outcome = KnownVerdicts.of("7.2.4", EVERY_CHANGE).assertHoldFor(rccl("7.2.4"));

    assertThat(outcome.report().getAsJsonObject("stack").get("note").getAsString())
        .contains("simulated GPU", "no kernel runs");
  }

  @ParameterizedTest
  @ValueSource(strings = {"7.2.4", "5.4.3"})
  @Tag("sweep")
  void everyKnownVerdict(String version) {
    KnownVerdicts.of(version, EVERY_CHANGE + SLOWER).assertHoldFor(rccl(version));
  }

  @Test
  @Tag("sweep")
  void aFailedAcceptOfTheInfiniBandTransportKeepsItsSocket() {
    KnownVerdicts.of(
            "7.2.4",
            """
            transport.transfer@ib                 | all | passed
            cleanup.accept-failure.close@ib       | all | passed
            cleanup.accept-failure.cookie-only@ib | all | failed | kept 20 sockets
            """)
        .assertHoldFor(rccl("7.2.4").inGuests().with("parallel", 1));
  }

  @Test
  void aLibraryThatIsNotInTheImageIsNamed() {
    rccl("7.2.4")
        .with("library", "/opt/rocm/lib/librccl.so.1")
        .verify()
        .assertFailed("the library /opt/rocm/lib/librccl.so.1 does not exist");
  }
}
