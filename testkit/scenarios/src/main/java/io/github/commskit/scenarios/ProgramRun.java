package io.github.commskit.scenarios;

import io.github.commskit.Fault;
import io.github.commskit.Job;
import io.github.commskit.Program;
import io.github.commskit.SystemCalls;
import io.github.commskit.Unsupported;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;
import org.junit.jupiter.api.Assumptions;

/**
 * One run of a plain program under a fault.
 *
 * @param clean how long it takes with no fault
 */
record ProgramRun(Job job, Duration clean, List<Program> programs) {
  /** Other scenarios share the machine, and a program that spins shows no sign of being starved. */
  private static final int MOST_SLOWDOWN = 5;

  private static final Duration LEAST_HOLD = Duration.ofMillis(500);

  static ProgramRun prepare(Job job) {
    Duration clean = job.cleanRunTime();
    return new ProgramRun(job, clean, job.programs());
  }

  static boolean hasServer(Job job) {
    return job.stack().declares("server");
  }

  /** The places of the last program and the first. A launcher is no rank, and is left out. */
  static List<Integer> ends(Job job, int programs) {
    return job.stack().declares("launcher") || programs == 1
        ? List.of(programs - 1)
        : List.of(programs - 1, 0);
  }

  /** For a fault on one rank. A launcher starts all processes of one host as its own children. */
  static ProgramRun prepareOnSeveralHosts(Job job) {
    Assumptions.assumeFalse(
        job.stack().declares("launcher")
            && job.rank(0).host().name().equals(Jobs.last(job).host().name()),
        "a launcher's ranks cannot be told apart on one host; run with -Dcomms.runtime=container,"
            + " and with fewer ranks on a host than the job has");
    return prepare(job);
  }

  Duration limit() {
    return clean.multipliedBy(MOST_SLOWDOWN).plus(job.timeout());
  }

  Program first() {
    return programs.get(0);
  }

  Program last() {
    return programs.get(programs.size() - 1);
  }

  List<Program> without(Program one) {
    return programs.stream().filter(program -> !program.equals(one)).toList();
  }

  void start() {
    programs.forEach(Program::start);
  }

  /** For how long a rank is held back at least. */
  Duration hold() {
    return Collections.min(List.of(clean, job.timeout())).plus(job.scaled(LEAST_HOLD));
  }

  String heldBack(Program late) {
    return "with " + late.rank() + " held back for over " + hold().toMillis() + " ms";
  }

  /** Starts all but one, and returns when they have got as far as they can without it. */
  void startWithout(Program late) {
    List<Program> early = without(late);
    early.forEach(Program::start);
    BooleanSupplier over =
        () ->
            (hasServer(job) ? programs : awaited())
                .stream().filter(early::contains).allMatch(Program::hasExited);
    job.happensWithin("the ranks to start", hold(), over);
    job.happensWithin(
        "the ranks to come to rest",
        limit(),
        () -> {
          List<?> before = progress(early);
          job.settle();
          return before.equals(progress(early));
        });
    if (over.getAsBoolean()) {
      throw Unsupported.faultNotSetUp("the other ranks ended without waiting for " + late.rank());
    }
  }

  /** A program that is still starting takes more memory, or opens listeners. */
  private static List<?> progress(List<Program> programs) {
    return programs.stream()
        .filter(program -> !program.hasExited())
        .map(
            program ->
                List.of(program.listeners(), program.process().resourceUse().residentBytes() >> 20))
        .toList();
  }

  /** A launcher's status speaks for all that it has started, and a server may stay. */
  List<Program> awaited() {
    return job.stack().declares("launcher")
        ? programs.subList(0, 1)
        : programs.subList(hasServer(job) ? 1 : 0, programs.size());
  }

  boolean isOver() {
    return awaited().stream().allMatch(Program::hasExited);
  }

  void awaitSuccess() {
    awaitClients();
    stopServer();
  }

  void awaitClients() {
    awaited().forEach(program -> program.awaitExit(limit()));
  }

  /** Says whether there was one that had outlived its clients. */
  boolean stopServer() {
    boolean stays =
        hasServer(job)
            && !job.happensWithin(
                "the server to end by itself",
                clean.multipliedBy(2).plus(job.scaled(LEAST_HOLD)),
                first()::hasExited);
    if (hasServer(job)) {
      stopServerAtOnce();
    }
    return stays;
  }

  void stopServerAtOnce() {
    first().mustStay(false).stop(job.timeout());
  }

  /** Gives the server new clients, which have not started. */
  void renewClients() {
    awaited().forEach(client -> client.process().restart());
  }

  /**
   * Waits for success under faults that cost time. A program that has much to send must not be
   * taken for one that hangs, so each is undone when it has done enough, and all when the limit has
   * passed.
   */
  <F extends Fault> void finishUnder(List<F> faults, Predicate<F> hasDoneEnough) {
    awaitClientsUnder(faults, hasDoneEnough);
    stopServer();
  }

  <F extends Fault> void awaitClientsUnder(List<F> faults, Predicate<F> hasDoneEnough) {
    boolean over =
        job.happensWithin(
            "the program to end",
            limit(),
            () -> {
              faults.stream().filter(hasDoneEnough).forEach(Fault::undo);
              return isOver();
            });
    faults.forEach(Fault::undo);
    if (!over) {
      job.note("the fault was in force for the first " + limit().toSeconds() + " s");
    }
    awaitClients();
  }

  void during(String circumstance, Runnable part) {
    job.during(circumstance + "; with no fault it takes " + clean.toMillis() + " ms", part);
  }

  /** Puts a fault on a program's calls. LeakSanitizer cannot run while those are traced. */
  static SystemCalls callsOf(Program program, String... names) {
    program.process().setVariable("LSAN_OPTIONS", "detect_leaks=0");
    return program.process().systemCalls(names);
  }
}
