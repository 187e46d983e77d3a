package io.github.commskit.internal.plan;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.IntStream;

/**
 * The lines at the top of a plan. Plans with one setup can run on the same processes.
 *
 * @param transport nothing for each of the stack's, or for none if the plan uses none
 * @param communicators whether its jobs are numbered communicators
 * @param variables of all ranks
 * @param rdma whether its hosts have an RDMA device, also if its transport needs none
 */
public record Setup(
    int ranks,
    int ranksPerHost,
    Optional<String> transport,
    boolean communicators,
    Map<String, String> variables,
    boolean rdma) {
  static final int MOST_RANKS = 256;

  public Setup(
      int ranks,
      int ranksPerHost,
      Optional<String> transport,
      boolean communicators,
      Map<String, String> variables) {
    this(ranks, ranksPerHost, transport, communicators, variables, false);
  }

  public static List<Integer> upTo(int count) {
    return IntStream.range(0, count).boxed().toList();
  }

  public List<Integer> all() {
    return upTo(ranks);
  }

  public boolean shareAHost(int rank, int other) {
    return rank / ranksPerHost == other / ranksPerHost;
  }

  public Setup withRanks(int count, int perHost) {
    return new Setup(count, perHost, transport, communicators, variables, rdma);
  }

  public Setup withTransport(Optional<String> other) {
    return new Setup(ranks, ranksPerHost, other, communicators, variables, rdma);
  }

  public Setup withVariables(Map<String, String> others) {
    return new Setup(ranks, ranksPerHost, transport, communicators, Map.copyOf(others), rdma);
  }

  List<String> lines() {
    List<String> lines = new ArrayList<>(List.of("ranks " + ranks));
    if (ranksPerHost > 1) {
      lines.add("ranks-per-host " + ranksPerHost);
    }
    transport.ifPresent(name -> lines.add("transport " + name));
    if (communicators) {
      lines.add("communicators");
    }
    if (rdma) {
      lines.add("rdma");
    }
    new TreeMap<>(variables).forEach((name, value) -> lines.add("set " + name + "=" + value));
    return lines;
  }
}
