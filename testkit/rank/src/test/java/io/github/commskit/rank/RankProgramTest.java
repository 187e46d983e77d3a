package io.github.commskit.rank;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.commskit.rank.testing.ServedRank;
import io.github.commskit.wire.protocol.Status;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.Test;

class RankProgramTest {
  private final Set<Thread> callers = Collections.synchronizedSet(new HashSet<>());
  private final List<String> calls = Collections.synchronizedList(new ArrayList<>());

  /** Joins block until they are aborted. */
  private final class Blocking implements Bootstrap {
    @Override
    public byte[] root(int size, Deadline deadline) {
      callers.add(Thread.currentThread());
      return new byte[] {(byte) size};
    }

    @Override
    public void join(byte[] id, int rank, int size, Deadline deadline) throws Exception {
      callers.add(Thread.currentThread());
      CountDownLatch aborted = new CountDownLatch(1);
      deadline.onAbort(aborted::countDown);
      aborted.await();
      deadline.check("the others");
    }

    @Override
    public byte[] allGather(byte[] slice, Deadline deadline) throws IOException {
      throw new IOException("rank 1\nleft");
    }

    @Override
    public void barrier(Deadline deadline) {
      throw new UnsupportedOperationException("no barrier here");
    }

    @Override
    public void leave(Deadline deadline) {}

    @Override
    public void abort() {
      callers.add(Thread.currentThread());
    }
  }

  /** A connection takes as many steps as its handle says, and fails at the last if that is odd. */
  private final class Staged implements Transport {
    @Override
    public Listener listen(Deadline deadline) throws IOException {
      throw new IOException("no device");
    }

    @Override
    public Connection connect(byte[] handle, Deadline deadline) {
      return new Connection() {
        private int steps;

        @Override
        public boolean step(Deadline deadline) throws IOException {
          if (++steps == handle[0] && steps % 2 == 1) {
            throw new IOException("refused");
          }
          return steps == handle[0];
        }

        @Override
        public void write(byte[] data, Deadline deadline) {
          calls.add("write");
        }

        @Override
        public byte[] read(int maxBytes, Deadline deadline) {
          return new byte[maxBytes];
        }

        @Override
        public void close() {
          calls.add("close");
        }
      };
    }
  }

  private ServedRank serve(Capability... capabilities) throws IOException {
    RankStack stack =
        RankStack.named("toy")
            .withVersion("0.3")
            .withBootstrap(new Blocking())
            .withTransport(
                () -> {
                  calls.add("open");
                  return new Staged();
                })
            .withCapabilities(capabilities);
    ServedRank rank = new ServedRank(environment -> stack, Map.of());
    assertThat(rank.ask("hello protocol=1").toString())
        .startsWith("@comms 1 ok protocol=1 stack=toy version=0.3 can=bootstrap,transport");
    return rank;
  }

  @Test
  void livesOnAfterEveryKindOfFailure() throws Exception {
    try (ServedRank rank = serve()) {
      assertThat(rank.error("allgather data=00")).isEqualTo("rank 1 left");
      assertThat(rank.error("join id=00 rank=2 size=2")).isEqualTo("`rank=2` must be 0 to 1");
      assertThat(rank.error("root size")).contains("not key=value");
      assertThat(rank.error("root size=2 timeout=soon"))
          .contains("`timeout=` needs a whole number");
      for (String request :
          List.of(
              "dance",
              "barrier",
              "abort",
              "send peer=0 tag=0 data=",
              "allgather data= ranks=0",
              "root size=1 address=a:1",
              "write-batch to=0 data=",
              "read-batch from=0 sizes=1",
              "finalize",
              "check handle=")) {
        assertThat(rank.ask(request).status()).as(request).isEqualTo(Status.UNSUPPORTED);
      }
      assertThat(rank.ok("root size=2 colour=blue").text("id")).isEqualTo("02");
      assertThat(calls).as("the transport is not opened before its first use").isEmpty();
    }
  }

  @Test
  void abortEndsTheOpenCallAndTheStackSeesOneThread() throws Exception {
    try (ServedRank rank = serve(Capability.ABORT)) {
      rank.ok("root size=2");
      rank.send("join id=02 rank=0 size=2");
      rank.send("abort");
      assertThat(rank.nextError()).isEqualTo("aborted while waiting for the others");
      rank.nextOk();
      rank.ok("abort");
      assertThat(callers).hasSize(1);
    }
  }

  @Test
  void quitsWhileACallIsOpen() throws Exception {
    try (ServedRank rank = serve()) {
      rank.send("join id=02 rank=0 size=2");
      rank.send("quit");
      assertThat(rank.hasEnded()).isTrue();
    }
  }

  @Test
  void stepsAConnectionAndClosesItOnce() throws Exception {
    try (ServedRank rank = serve(Capability.DEADLINE)) {
      assertThat(rank.ask("connect as=1023 handle=02").status()).isEqualTo(Status.PENDING);
      assertThat(rank.error("write to=1023 data=")).isEqualTo("connection 1023 is still pending");
      rank.ok("connect as=1023 handle=02");
      rank.ok("write to=1023 data=");
      assertThat(rank.error("connect as=1023 handle=02")).contains("in use");
      assertThat(rank.error("connect as=1024 handle=02")).contains("must be 0 to 1023");
      assertThat(rank.error("accept as=0 listener=7")).isEqualTo("there is no listener 7");
      assertThat(rank.error("connect as=0 handle=01")).isEqualTo("refused");
      rank.ok("close ref=0");
      assertThat(rank.error("connect as=0 handle=7e timeout=0")).contains("timed out");
      rank.ok("close ref=1023");
      assertThat(calls).containsExactly("open", "write", "close", "close", "close");
    }
  }

  @Test
  void aStackThatCannotStartSaysWhy() throws Exception {
    try (ServedRank rank =
        new ServedRank(
            environment -> {
              throw new IOException("no " + environment.get("DEVICE"));
            },
            Map.of("DEVICE", "card"))) {
      assertThat(rank.error("hello protocol=1")).isEqualTo("no card");
      assertThat(rank.error("leave")).contains("`hello` must succeed first");
    }
  }
}
