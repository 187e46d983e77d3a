package io.github.commskit.rank;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.commskit.rank.testing.ServedRank;
import io.github.commskit.wire.protocol.Status;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;

class CommunicatorVerbsTest {
  private final List<String> calls = Collections.synchronizedList(new ArrayList<>());

  /** Its barrier waits until it is aborted, and number 2 cannot leave. */
  private final class Recording implements Communicator {
    private final int number;

    Recording(int number) {
      this.number = number;
    }

    @Override
    public byte[] root(int size, Deadline deadline) {
      return new byte[] {(byte) number};
    }

    @Override
    public void join(byte[] id, int rank, int size, Deadline deadline) {}

    @Override
    public void barrier(Deadline deadline) throws Exception {
      CountDownLatch aborted = new CountDownLatch(1);
      deadline.onAbort(aborted::countDown);
      aborted.await(deadline.remainingMillis() + 1, TimeUnit.MILLISECONDS);
      deadline.check("the others");
    }

    @Override
    public Optional<Communicator> split(OptionalInt color, int key, Deadline deadline) {
      return color.isPresent() ? Optional.of(new Recording(color.getAsInt())) : Optional.empty();
    }

    @Override
    public float[] allReduce(float[] values, Deadline deadline) {
      return new float[] {values[0] + 1};
    }

    @Override
    public void leave(Deadline deadline) throws IOException {
      calls.add("leave " + number);
      if (number == 2) {
        throw new IOException("stuck");
      }
    }
  }

  private ServedRank serve(Capability... more) throws IOException {
    return new ServedRank(
        environment ->
            RankStack.named("s").withCommunicators(Recording::new).withCapabilities(more),
        Map.of());
  }

  @Test
  void aStackThatOnlyJoinsDeclinesTheRest() throws Exception {
    try (ServedRank rank = serve()) {
      assertThat(rank.ok("hello").text("can")).isEqualTo("join");
      rank.ok("join id=00 rank=0 size=1 comm=0 nonblocking=0");
      for (String request :
          List.of(
              "root size=1 comm=1",
              "allgather data=00",
              "members",
              "status",
              "join id=00 rank=0 size=1 nonblocking=1",
              "allreduce data=00000000")) {
        assertThat(rank.ask(request).status()).as(request).isEqualTo(Status.UNSUPPORTED);
      }
    }
  }

  @Test
  void childrenTakeTheirNumbersAndALeaveOfAllReachesEach() throws Exception {
    try (ServedRank rank =
        serve(Capability.COMMUNICATORS, Capability.SPLIT, Capability.ALLREDUCE)) {
      rank.ok("hello");
      rank.ok("split as=3 key=0");
      rank.ok("split as=3 key=-1 color=9");

      assertThat(rank.ok("root size=1 comm=3").bytes("id")).containsExactly(9);
      assertThat(rank.error("split as=3 key=0 color=1")).contains("exists already");
      assertThat(rank.error("root size=1 comm=16")).contains("0 to 15");
      assertThat(rank.ok("allreduce comm=2 data=0000803f").text("data")).isEqualTo("00000040");
      assertThat(rank.error("allreduce data=00")).contains("whole floats");
      assertThat(rank.error("leave")).isEqualTo("stuck");
      assertThat(calls).containsExactly("leave 9", "leave 2", "leave 0");
    }
  }

  @Test
  void anAbortEndsOnlyTheCallOnItsCommunicator() throws Exception {
    try (ServedRank rank = serve(Capability.COMMUNICATORS, Capability.ABORT)) {
      rank.ok("hello");
      rank.send("barrier comm=1 timeout=200");
      rank.send("abort comm=0");
      assertThat(rank.nextError()).contains("timed out");
      rank.nextOk();

      rank.send("barrier comm=1");
      rank.send("abort comm=1");
      assertThat(rank.nextError()).contains("aborted");
      rank.nextOk();
    }
  }
}
