package io.github.commskit.scenarios;

import io.github.commskit.FailureKind;
import io.github.commskit.Host;
import io.github.commskit.Ranks;
import io.github.commskit.StackFailure;
import io.github.commskit.Unsupported;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/** What the counters of the ranks' RDMA devices show. Without a device they are 0. */
final class RdmaTraffic {
  private RdmaTraffic() {}

  static long sentBy(Ranks ranks) {
    return counters(ranks).getOrDefault("sent_pkts", 0L);
  }

  private static Map<String, Long> counters(Ranks ranks) {
    Map<String, Host> hosts = new HashMap<>();
    ranks.forEach(rank -> hosts.put(rank.host().name(), rank.host()));
    return hosts.values().stream()
        .flatMap(host -> host.rdmaCounters().entrySet().stream())
        .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue, Long::sum));
  }

  /**
   * Runs a check that the senders notice a loss, which they cannot before their device gives up.
   */
  static void unlessStillRetrying(Ranks senders, Duration limit, Runnable check) {
    Map<String, Long> before = counters(senders);
    try {
      check.run();
    } catch (StackFailure failure) {
      Map<String, Long> after = counters(senders);
      Predicate<String> rose =
          counter -> after.getOrDefault(counter, 0L) > before.getOrDefault(counter, 0L);
      if (failure.kind() != FailureKind.CRASH
          && rose.test("completer_retry_err")
          && !rose.test("retry_exceeded_err")) {
        throw Unsupported.faultNotSetUp(
            "after "
                + limit.toMillis()
                + " ms the RDMA device was still retrying, so it had not told the stack of the"
                + " loss; Soft-RoCE takes a queue pair's retry_cnt of 7 to mean for ever, so use 6"
                + " or less, and a short timeout");
      }
      throw failure;
    }
  }
}
