package io.github.commskit.rank;

import io.github.commskit.wire.protocol.Fields;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** A process's jobs, by the number in {@code comm=}. */
final class JobTable {
  private static final int LAST_NUMBER = 15;

  private final RankStack stack;

  /** Children usually have the higher numbers, and go first. */
  private final Map<Integer, Bootstrap> jobs = new TreeMap<>(Collections.reverseOrder());

  JobTable(RankStack stack) {
    this.stack = stack;
  }

  private int number(Fields fields, String key) {
    int number = fields.has(key) ? fields.integer(key, 0, LAST_NUMBER) : 0;
    if (number > 0) {
      stack.require(Capability.COMMUNICATORS);
    }
    return number;
  }

  Bootstrap of(Fields fields) {
    return at(number(fields, "comm"));
  }

  private Bootstrap at(int number) {
    Bootstrap job = jobs.get(number);
    if (job == null) {
      job = stack.job(number);
      jobs.put(number, job);
    }
    return job;
  }

  /** The number in {@code as=}, which must be free. */
  int childNumber(Fields fields) throws IOException {
    int number = fields.integer("as", 0, LAST_NUMBER);
    if (jobs.containsKey(number)) {
      throw new IOException("communicator " + number + " exists already; leave it first");
    }
    return number;
  }

  void put(int number, Communicator child) {
    jobs.put(number, child);
  }

  /** The one that the request names, or all. The stack's first job is always among those. */
  private List<Integer> named(Fields fields) {
    if (fields.has("comm")) {
      return List.of(number(fields, "comm"));
    }
    at(0);
    return new ArrayList<>(jobs.keySet());
  }

  void abort(Fields fields) throws Exception {
    stack.require(Capability.ABORT);
    if (stack.hasJobs()) {
      for (int number : named(fields)) {
        at(number).abort();
      }
    }
  }

  /** One that fails does not keep the others from being released. */
  void leave(Fields fields, Deadline deadline) throws Exception {
    Exception first = null;
    for (int number : named(fields)) {
      Bootstrap job = at(number);
      jobs.remove(number);
      try {
        job.leave(deadline);
      } catch (Exception e) {
        first = first == null ? e : first;
      }
    }
    if (first != null) {
      throw first;
    }
  }
}
