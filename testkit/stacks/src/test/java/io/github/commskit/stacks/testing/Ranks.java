package io.github.commskit.stacks.testing;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.commskit.rank.testing.ServedRank;
import io.github.commskit.wire.protocol.Fields;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Reference ranks that are asked together. */
public final class Ranks implements AutoCloseable {
  private final List<ServedRank> ranks = new ArrayList<>();

  public Ranks(int size, String... variables) throws IOException {
    for (int i = 0; i < size; i++) {
      ranks.add(ReferenceRank.start(variables));
    }
  }

  public ServedRank get(int rank) {
    return ranks.get(rank);
  }

  public String root() throws IOException {
    return get(0).ok("root size=" + ranks.size()).text("id");
  }

  public String joinRequest(String id, int rank) {
    return "join id=" + id + " rank=" + rank + " size=" + ranks.size();
  }

  public void join() throws IOException {
    String id = root();
    all(rank -> joinRequest(id, rank));
  }

  public List<Fields> all(IntFunction<String> request) throws IOException {
    for (int rank = 0; rank < ranks.size(); rank++) {
      get(rank).send(request.apply(rank));
    }
    return allOk();
  }

  public List<Fields> allOk() throws IOException {
    List<Fields> results = new ArrayList<>();
    for (ServedRank rank : ranks) {
      results.add(rank.nextOk());
    }
    return results;
  }

  /** Runs an allGather and a barrier. */
  public void assertWorking() throws IOException {
    String expected =
        IntStream.range(0, ranks.size()).mapToObj(Ranks::slice).collect(Collectors.joining());
    assertThat(all(rank -> "allgather data=" + slice(rank)))
        .allSatisfy(result -> assertThat(result.text("data")).isEqualTo(expected));
    all(rank -> "barrier");
  }

  private static String slice(int rank) {
    return String.format("ab%04x", rank);
  }

  @Override
  public void close() throws IOException, InterruptedException {
    for (ServedRank rank : ranks) {
      rank.close();
    }
  }
}
