package io.github.commskit.it;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** NCCL's own transports. The expectations are measurements of those releases. */
@Order(Build.TAKES_LONG)
class NcclTransportsIT {
  private static final String SPOILT = "accepts in a row with an error";
  private static final String COOKIES = "cookie.override@T,cookie.default-refused@T";
  private static final String ACCEPTS =
      "transport.transfer@T,stray.transport.close@T,stray.transport.hello-only@T,"
          + "cleanup.accept-failure.close@T,cleanup.accept-failure.hello-only@T,cleanup.killed-at-step@T";
  private static final String COOKIE_ONLY = "cleanup.accept-failure.cookie-only@T";

  private static Build nccl(String version, String transport, String... scenarios) {
    Build build =
        Build.withNoPom()
            .with("stack", "nccl")
            .with("library", Tier.nccl(version))
            .with("timeout", 3)
            .with("scenarios", String.join(",", scenarios).replace("@T", "@" + transport));
    // A second pair of guests takes longer to start than these few scenarios take to run.
    return transport.equals("ib") ? build.inGuests().with("parallel", 1) : build.inContainers();
  }

  @Test
  void onSoftRoce2273KeepsASocketForEachFailedAccept() {
    nccl("2.27.3", "ib", COOKIE_ONLY, COOKIES)
        .verify()
        .assertFailed()
        .assertVerdict(
            "*.cookie-only@ib", "failed", "rank 1 kept 20 sockets after 20 failed accepts")
        .assertVerdict("cookie.*@ib", "unsupported", "`cookie`");
  }

  @Test
  @Tag("sweep")
  void onSoftRoce2323KeepsNoneAndHonoursTheOverride() {
    Outcome outcome = nccl("2.32.3", "ib", COOKIE_ONLY, COOKIES).verify().assertSucceeded();

    assertThat(outcome.assertVerdict("*", "passed").scenarios()).hasSize(3);
  }

  @Test
  @Tag("sweep")
  void aHandshakeOfSomeKibEndsInTimeUnderShortReadsInAGuest() {
    nccl("2.32.3", "ib", "syscall.short-io@T")
        .verify()
        .assertSucceeded()
        .assertVerdict("*", "passed");
  }

  @ParameterizedTest
  @CsvSource({"2.27.3, failed, unsupported", "2.32.3, passed, passed"})
  void socketTransport(String version, String cookieOnly, String cookies) {
    Outcome outcome =
        nccl(
                version,
                "socket",
                "transport.transfer@T,transport.pipelined@T,transport.peer-killed@T,transport.grouped@T,transport.flush@T",
                "stray.transport.hello-only@T,stray.transport.bad-length@T,cleanup.connect-failure@T",
                COOKIE_ONLY,
                COOKIES)
            .verify()
            .assertVerdict("transport.transfer@*", "passed")
            .assertVerdict("transport.p*", "passed")
            .assertVerdict("transport.grouped@*", "unsupported", "maxRecvs is 1")
            .assertVerdict("transport.flush@*", "unsupported", "no CUDA memory")
            .assertVerdict("*.cookie-only@socket", cookieOnly)
            .assertVerdict("cookie.*", cookies)
            .assertVerdict(
                "*.bad-length@socket", "passed", "`accept` returned a stray", "as a connection")
            .assertVerdict(
                "*.hello-only@socket",
                "failed",
                SPOILT,
                "ncclNetSocket's accept returned 6",
                "Connection closed by remote peer")
            .assertVerdict(
                "cleanup.connect-failure@socket",
                "failed",
                "rank 0 kept 3 sockets after 3 connects that failed");

    assertThat(outcome.report().getAsJsonObject("stack").get("note").getAsString())
        .contains("cudaGetDevice is replaced");
  }

  @ParameterizedTest
  @CsvSource({
    "2.22.3, socket, failed, failed",
    "2.27.3, socket, passed, failed",
    "2.32.3, socket, passed, passed",
    "2.27.3, ib, passed, failed",
    "2.32.3, ib, passed, passed"
  })
  @Tag("sweep")
  void failedAccepts(String version, String transport, String close, String cookieOnly) {
    Outcome outcome = nccl(version, transport, ACCEPTS, COOKIE_ONLY).verify();

    outcome
        .assertVerdict("transport.transfer@*", "passed")
        .assertVerdict("*.close@*", close, ifFailed(close, SPOILT))
        .assertVerdict(
            "*.cookie-only@*",
            cookieOnly,
            ifFailed(cookieOnly, transport.equals("ib") ? "kept 20 sockets" : SPOILT))
        .assertVerdict("*.hello-only@*", "failed", SPOILT)
        .assertVerdict("cleanup.killed-at-step@*", "failed", "kept 1 socket");
  }

  private static String[] ifFailed(String verdict, String words) {
    return verdict.equals("failed") ? new String[] {words} : new String[0];
  }

  @Test
  @Tag("sweep")
  void theInfiniBandDataPathWorksAndItsSenderNoticesALoss() {
    nccl(
            "2.32.3",
            "ib",
            "transport.pipelined@T,transport.grouped@T,transport.several@T",
            "transport.peer-killed@T,transport.rdma-cut@T,cleanup.finalize@T")
        .verify()
        .assertSucceeded()
        .assertVerdict("*", "passed");
  }

  @Test
  void aStrictRunWithNoGuestMustLeaveTheInfiniBandTransportOut() {
    Build build = nccl("2.27.3", "socket", "rendezvous.basic,transport.transfer").asProcesses();

    build.with("strict", true).verify().assertFailed("transport.transfer@ib", "comms.strict");
    build.with("scenarios", "rendezvous.basic,transport.transfer,!*@ib").verify().assertSucceeded();
  }

  @Test
  void theScopeBootstrapLeavesThemOut() {
    nccl("2.27.3", "socket", "transport.transfer")
        .asProcesses()
        .with("environment.COMMS_NCCL_SCOPE", "bootstrap")
        .with("scenarios", "rendezvous.basic,transport.transfer")
        .verify()
        .assertVerdict("rendezvous.basic", "passed")
        .assertVerdict("transport.transfer@default", "unsupported");
  }

  @Test
  void theyNeedNoDebugInformation() throws IOException {
    Tier.require(Tier.COMPILER);
    Build build = nccl("2.26.2", "socket", "transport.transfer@T,barrier.holds,rendezvous.basic");
    Path library = build.directory().resolve("libnccl.so.2");
    Shell.run("strip", "--strip-debug", "-o", library.toString(), Tier.nccl("2.26.2").toString());

    build
        .with("library", library)
        .verify()
        .assertVerdict("transport.transfer@socket", "passed")
        .assertVerdict("rendezvous.basic", "passed")
        .assertVerdict("barrier.holds", "unsupported", "only the root");
    Files.delete(library);
  }
}
