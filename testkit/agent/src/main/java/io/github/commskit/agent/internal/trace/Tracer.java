package io.github.commskit.agent.internal.trace;

import com.sun.jna.Memory;
import com.sun.jna.Native;
import io.github.commskit.agent.internal.os.Libc;
import io.github.commskit.agent.internal.proc.ProcFiles;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.IntConsumer;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Waits for one program's exit, and meanwhile traces it while there is cause. The kernel takes the
 * calls of ptrace only from the thread that attached, so others hand their work to {@link #run}'s.
 */
final class Tracer {
  private static final int WNOHANG = 1;
  private static final int THIS_THREADS_TRACEES = 0x40000000 | 0x20000000;
  private static final int SIGTRAP = 5;
  private static final int CALL_STOP = SIGTRAP | 0x80;
  private static final int EVENT_EXEC = 4;
  private static final int EVENT_EXIT = 6;
  private static final int EVENT_STOP = 128;
  private static final long WORK_LIMIT_SECONDS = 30;

  private final int leader;
  private final Supplier<List<Integer>> pids;
  private final SelfTracing selfTracing;
  private final CrashRecorder crashes;
  private final ExitRecorder exits;
  private final Memory buffer = new Memory(8L * Registers.COUNT);
  private final Map<Integer, Tracee> threads = new HashMap<>();
  private final Map<Integer, SystemCall> inCall = new HashMap<>();
  private final Map<Tracee, Hook> held = new HashMap<>();
  private final List<Hook> hooks = new ArrayList<>();
  private final Queue<Runnable> work = new ConcurrentLinkedQueue<>();

  /** Those that have been told to stop, and have not yet. */
  private final Set<Integer> interrupted = ConcurrentHashMap.newKeySet();

  private final CountDownLatch started = new CountDownLatch(1);
  private @Nullable Wakeup wakeup;
  private boolean ended;
  private boolean always;

  /** With {@code always} it traces from the start, and else only while there is a hook. */
  Tracer(
      int leader,
      Supplier<List<Integer>> pids,
      boolean always,
      SelfTracing selfTracing,
      CrashRecorder crashes,
      ExitRecorder exits) {
    this.leader = leader;
    this.pids = pids;
    this.always = always;
    this.selfTracing = selfTracing;
    this.crashes = crashes;
    this.exits = exits;
  }

  /** Returns when the program and all its traced descendants have gone. */
  void run(IntConsumer onExit) {
    synchronized (this) {
      wakeup = Wakeup.ofThisThread();
    }
    always = always && pids.get().stream().noneMatch(selfTracing::appliesTo);
    if (always) {
      always = attach().isEmpty() && pids.get().stream().noneMatch(selfTracing::appliesTo);
      letGoUnlessNeeded();
    }
    started.countDown();
    boolean exited = false;
    try (buffer) {
      while (!exited || !threads.isEmpty()) {
        Stream.generate(work::poll).takeWhile(Objects::nonNull).forEach(Runnable::run);
        for (Map.Entry<Integer, Integer> event : awaitEvents(exited)) {
          if ((event.getValue() & 0xff) == 0x7f) {
            onStop(
                threads.computeIfAbsent(event.getKey(), id -> new Tracee(id, buffer)),
                event.getValue());
            continue;
          }
          forget(event.getKey());
          if (event.getKey() == leader) {
            exited = true;
            onExit.accept(event.getValue());
          }
        }
      }
    } finally {
      synchronized (this) {
        ended = true;
      }
      interrupted.clear();
    }
  }

  /** Returns once {@link #run} has attached to the program, or has decided not to. */
  void awaitStart() throws IOException {
    try {
      if (!started.await(WORK_LIMIT_SECONDS, TimeUnit.SECONDS)) {
        throw new IOException("the tracer did not start within " + WORK_LIMIT_SECONDS + " s");
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new IOException("interrupted while the tracer started", e);
    }
  }

  /** Takes all that are ready, or one thread that makes call after call would starve the others. */
  private List<Map.Entry<Integer, Integer>> awaitEvents(boolean leaderHasExited) {
    List<Map.Entry<Integer, Integer>> events = new ArrayList<>();
    int[] status = new int[1];
    boolean traced = leaderHasExited || threads.containsKey(leader);
    int id =
        traced || !threads.isEmpty()
            ? Libc.waitpid(-1, status, THIS_THREADS_TRACEES)
            : Libc.waitpid(leader, status, 0);
    if (id < 0 && Native.getLastError() != Libc.EINTR) {
      boolean lost = threads.isEmpty() && !leaderHasExited;
      List.copyOf(threads.keySet()).forEach(this::forget);
      return lost ? List.of(Map.entry(leader, Libc.SIGKILL)) : List.of();
    }
    for (;
        id > 0;
        id = threads.size() > 1 ? Libc.waitpid(-1, status, THIS_THREADS_TRACEES | WNOHANG) : 0) {
      events.add(Map.entry(id, status[0]));
    }
    return events;
  }

  private void onStop(Tracee thread, int status) {
    int signal = (status >> 8) & 0xff;
    int event = status >>> 16;
    boolean asked = interrupted.contains(thread.id());
    boolean stoppedBySignal = event == EVENT_STOP && signal != SIGTRAP;
    int passOn = 0;
    if (signal == CALL_STOP) {
      onCallStop(thread, asked);
    } else if (event == EVENT_STOP) {
      if (asked && !stoppedBySignal) {
        thread.hideInterruption();
      }
      List.copyOf(hooks).forEach(hook -> hook.onPause(thread));
    } else if (event == EVENT_EXEC) {
      onExec(thread);
    } else if (event == EVENT_EXIT) {
      // One that was held has been killed, and its sockets stay open until it goes on.
      held.remove(thread);
      exits.onExit(thread, thread.eventMessage());
    } else if (event == 0) {
      passOn = signal;
      crashes.onSignal(thread, signal);
    } else {
      threads.computeIfAbsent(thread.eventMessage(), id -> new Tracee(id, buffer));
    }
    if (!held.containsKey(thread)) {
      resume(thread, passOn, stoppedBySignal);
    }
    interrupted.remove(thread.id());
  }

  private void onCallStop(Tracee thread, boolean asked) {
    Optional<SystemCall> entering = thread.enteringCall();
    if (entering.isEmpty()) {
      long result = thread.callResult();
      Optional<SystemCall> call = Optional.ofNullable(inCall.remove(thread.id()));
      call.ifPresent(ending -> ending.ended(result));
      if (asked && call.filter(SystemCall::isSkipped).isEmpty()) {
        thread.hideInterruption();
      }
      return;
    }
    inCall.put(thread.id(), entering.get());
    offer(entering.get());
  }

  /** A call that one hook has held is still due to those that have not seen it. */
  private void offer(SystemCall call) {
    for (Hook hook : hooks) {
      if (!call.isSkipped() && !call.isHeld() && call.isNewTo(hook)) {
        hook.onCall(call);
        if (call.isHeld()) {
          held.put(call.thread(), hook);
        }
      }
    }
  }

  private void onExec(Tracee thread) {
    exits.onExec();
    int formerId = thread.eventMessage();
    if (formerId != thread.id()) {
      forget(formerId);
    }
    if (always && selfTracing.appliesTo(thread.id())) {
      always = false;
      letGoUnlessNeeded();
    }
  }

  private void resume(Tracee thread, int signal, boolean stoppedBySignal) {
    boolean followed =
        Optional.ofNullable(inCall.get(thread.id())).filter(SystemCall::isFollowed).isPresent();
    if (!always && hooks.isEmpty() && !followed) {
      thread.detach(signal);
      forget(thread.id());
    } else if (stoppedBySignal) {
      thread.stayStopped();
    } else {
      thread.resume(followed || !hooks.isEmpty(), signal);
    }
  }

  private void forget(int id) {
    held.remove(threads.remove(id));
    inCall.remove(id);
    interrupted.remove(id);
  }

  /** Seizes threads until no new one turns up. Says why not, if the kernel refuses. */
  private Optional<String> attach() {
    Set<Integer> tried = new HashSet<>(threads.keySet());
    Optional<String> refusal = Optional.empty();
    for (boolean found = true; found; ) {
      found = false;
      for (int pid : pids.get()) {
        for (int id : ProcFiles.numbersIn("/proc/" + pid + "/task")) {
          if (tried.add(id)) {
            found = true;
            Optional<String> reason = seize(id);
            refusal = refusal.or(() -> reason);
          }
        }
      }
    }
    return refusal;
  }

  private Optional<String> seize(int id) {
    Tracee thread = new Tracee(id, buffer);
    int error = thread.seize();
    // One that a traced thread has just started is this tracer's already, and takes an interrupt.
    if (error == 0 || thread.interrupt()) {
      threads.put(id, thread);
    } else if (error != Libc.ESRCH
        && !ProcFiles.status(String.valueOf(id), "State").matches("[ZX].*|")) {
      String tracer = ProcFiles.status(String.valueOf(id), "TracerPid");
      return Optional.of(
          tracer.equals("0")
              ? "the kernel refuses ptrace: " + Libc.strerror(error)
              : "the rank has a tracer already");
    }
    return Optional.empty();
  }

  private void interruptAll() {
    threads.values().stream()
        .filter(thread -> !held.containsKey(thread) && thread.interrupt())
        .forEach(thread -> interrupted.add(thread.id()));
  }

  /** Each thread is let go at its next stop. */
  private void letGoUnlessNeeded() {
    if (!always && hooks.isEmpty()) {
      interruptAll();
    }
  }

  /** Returns when every thread will stop at its next system call. */
  void add(Hook hook) throws IOException {
    Optional<String> refusal =
        onTracersThread(
                () -> {
                  Optional<String> reason = attach();
                  if (reason.isEmpty()) {
                    hooks.add(hook);
                  }
                  interruptAll();
                  return reason;
                })
            .flatMap(reason -> reason);
    if (refusal.isPresent()) {
      throw new IOException(refusal.get());
    }
  }

  void remove(Hook hook) throws IOException {
    onTracersThread(
        () -> {
          hooks.remove(hook);
          for (Tracee thread : List.copyOf(held.keySet())) {
            if (held.remove(thread, hook)) {
              SystemCall call = Objects.requireNonNull(inCall.get(thread.id()));
              call.release();
              offer(call);
              if (!call.isHeld()) {
                resume(thread, 0, false);
              }
            }
          }
          letGoUnlessNeeded();
          return true;
        });
  }

  void pause(int id) throws IOException {
    onTracersThread(
        () -> threads.containsKey(id) && threads.get(id).interrupt() && interrupted.add(id));
  }

  void detach() throws IOException {
    for (Hook hook : onTracersThread(() -> List.copyOf(hooks)).orElse(List.of())) {
      remove(hook);
    }
    onTracersThread(
        () -> {
          always = false;
          letGoUnlessNeeded();
          return true;
        });
  }

  /** Does the work, and waits a while for the stops that it asked for. Nothing if all have gone. */
  <T> Optional<T> onTracersThread(Supplier<T> task) throws IOException {
    CompletableFuture<T> result = new CompletableFuture<>();
    work.add(() -> result.complete(task.get()));
    long deadline = System.nanoTime() + TimeUnit.SECONDS.toNanos(WORK_LIMIT_SECONDS);
    // A signal that comes just before the tracer's wait is lost, so it is sent until the work is
    // done.
    while (!result.isDone() && wake()) {
      if (System.nanoTime() - deadline > 0) {
        throw new IOException("the tracer did not answer within " + WORK_LIMIT_SECONDS + " s");
      }
      LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(1));
    }
    // A thread that waits for its vforked child cannot stop, and makes no call either.
    long patience = System.nanoTime() + TimeUnit.SECONDS.toNanos(2);
    while (!interrupted.isEmpty() && System.nanoTime() - patience < 0) {
      LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(1));
    }
    return Optional.ofNullable(result.getNow(null));
  }

  private synchronized boolean wake() {
    if (wakeup != null && !ended) {
      wakeup.send();
    }
    return !ended;
  }
}
