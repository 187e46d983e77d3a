package io.github.commskit.scenarios;

import io.github.commskit.Call;
import io.github.commskit.Job;
import java.util.List;
import java.util.function.Consumer;

/**
 * The open requests of one collective or exchange.
 *
 * @param check takes one that has answered {@code ok}, and fails if its result is wrong
 */
record Operation(List<Call> calls, Consumer<Call> check) {
  static Operation withNoResult(List<Call> calls) {
    return new Operation(calls, call -> {});
  }

  void finish(Job job) {
    job.awaitAll(calls);
    calls.forEach(check);
  }
}
