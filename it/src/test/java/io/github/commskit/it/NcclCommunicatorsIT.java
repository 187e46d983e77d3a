package io.github.commskit.it;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Whole NCCL on the simulated GPU. The expectations are measurements of those releases. */
@Order(Build.TAKES_LONG)
class NcclCommunicatorsIT {
  private static final String EVERY_CHANGE =
      """
      comm.allreduce            | all           | passed
      comm.send-recv            | all           | passed
      comm.split                | all           | passed
      comm.nonblocking-init     | all           | passed
      comm.shrink               | 2.22.3        | unsupported | `shrink`
      comm.shrink               | 2.27.3 2.32.3 | passed
      comm.peer-killed          | 2.22.3 2.32.3 | passed
      comm.peer-killed          | 2.27.3        | failed | no survivor reports an asynchronous error | (proxy.cc:
      comm.stray.http           | 2.22.3 2.27.3 | failed | hangs | ncclSocketAccept | ncclProxyService (proxy.cc:
      comm.stray.http           | 2.32.3        | passed
      comm.stray.close          | 2.32.3        | passed
      comm.stray.close          | 2.22.3        | failed | ncclGroupEnd gave 6 | misc/socket.cc:
      comm.stray.close          | 2.27.3        | failed | hangs | ncclSocketAccept | ncclProxyService (proxy.cc:
      comm.stray.silent         | all           | failed | hangs | waits for a stray | ncclProxyService (proxy.cc:
      comm.split-after-loss     | all           | failed | SIGSEGV | ncclCommInitRankFunc (init.cc:
      comm.abort-init           | all           | failed | LISTEN | 1 thread | pinned allocation | GPU streams | (bootstrap.cc:
      """;

  private static final String SLOWER =
      """
      comm.cycles               | all           | passed
      comm.destroy-order        | all           | passed
      comm.abort-collective     | all           | passed
      comm.abort-connect        | 2.22.3        | failed | did not answer `abort` | ncclCommAbort (init.cc:
      comm.abort-connect        | 2.27.3 2.32.3 | failed | LISTEN | ncclNetSocketListen (transport/net_socket.cc:
      policy.shrink-after-error | 2.27.3        | passed
      policy.shrink-after-error | 2.32.3        | failed | ncclCommShrink gave 6
      """;

  private static Build nccl(String version) {
    return Build.withNoPom()
        .inContainers()
        .with("stack", "nccl")
        .with("library", Tier.nccl(version))
        .with("timeout", 5);
  }

  @Test
  void release2273() {
    Outcome outcome = KnownVerdicts.of("2.27.3", EVERY_CHANGE).assertHoldFor(nccl("2.27.3"));

    assertThat(outcome.report().getAsJsonObject("stack").get("note").getAsString())
        .contains("simulated GPU");
  }

  @ParameterizedTest
  @ValueSource(strings = {"2.22.3", "2.27.3", "2.32.3"})
  @Tag("sweep")
  void everyKnownVerdict(String version) {
    KnownVerdicts.of(version, EVERY_CHANGE + SLOWER).assertHoldFor(nccl(version));
  }

  @ParameterizedTest
  @CsvSource({"2.29.2, passed, ''", "2.32.3, failed, ncclCommDestroy (init.cc:"})
  @Tag("sweep")
  void aParentOnOneHostIsDestroyedAfterAShrinkAroundADeadRank(
      String version, String verdict, String place) {
    nccl(version)
        .with("ranksPerHost", 4)
        .with("scenarios", "comm.shrink,!*@ib")
        .verify()
        .assertVerdict("comm.shrink", verdict, place);
  }

  @Test
  void theProxyMovesDataOverSoftRoce() {
    nccl("2.27.3")
        .inGuests()
        .with("ranks", 2)
        .with("timeout", 10)
        .with("scenarios", "comm.allreduce@ib,comm.destroy-order@ib")
        .verify()
        .assertVerdict("comm.destroy-order@ib", "unsupported", "share one host")
        .assertVerdict("comm.allreduce@ib", "passed", "RDMA packets");
  }

  @Test
  void aPluginThatNeedsRdmaRunsInGuests() {
    nccl("2.27.3")
        .with("environment.NCCL_NET_PLUGIN", Fixtures.netPlugin(10))
        .with("environment.FI_PROVIDER", "verbs")
        .with("rdma", "off")
        .with("scenarios", "comm.allreduce*")
        .verify()
        .assertVerdict("comm.allreduce", "skipped", "comms.rdma is off");
  }

  @Test
  void ncclLoadsAUsersNetPlugin() {
    Outcome outcome =
        nccl("2.27.3")
            .with("environment.NCCL_NET_PLUGIN", Fixtures.netPlugin(10))
            .with("environment.NCCL_DEBUG", "INFO")
            .with("ranks", 2)
            .with("scenarios", "comm.allreduce*,comm.send-recv*")
            .verify()
            .assertSucceeded();

    assertThat(outcome.verdicts().keySet()).containsOnly("comm.allreduce", "comm.send-recv");
    assertThat(outcome.log()).contains("over the net plugin ");
    assertThat(outcome.file("comm.allreduce/rank-0.log"))
        .contains("via NET/")
        .doesNotContain("via NET/Socket");
  }
}
