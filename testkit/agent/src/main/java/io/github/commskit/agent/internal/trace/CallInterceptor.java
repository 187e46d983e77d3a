package io.github.commskit.agent.internal.trace;

import io.github.commskit.agent.internal.os.Libc;
import io.github.commskit.agent.internal.proc.Observer;
import io.github.commskit.wire.agent.CallRule;
import io.github.commskit.wire.agent.CallRule.Site;
import io.github.commskit.wire.agent.Command;
import io.github.commskit.wire.agent.ProcessDump;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;

/** Applies one rule to a program's calls. */
final class CallInterceptor implements Hook {
  private static final int MOST_SITES = 1 << 16;

  /** A stack may poll with these, so they count only when they have got somewhere. */
  private static final Set<String> POLLED =
      Set.of("accept", "send", "recv", "poll", "select", "epoll_wait");

  private static final int EXIT_GROUP = 231;
  private static final int TGKILL = 234;
  private static final int SIGABRT = 6;

  private final CallRule rule;
  private final List<CallFamily> families;
  private final Runnable killProgram;
  private final Interruptions interruptions;
  private final CallEffects effects;
  private final Map<String, Integer> counts = new HashMap<>();
  private final Set<Site> sites = new LinkedHashSet<>();
  private final List<ProcessDump> first = new ArrayList<>();

  /** By thread: the interrupted call that it has not made again, or its last recorded one. */
  private final Map<Integer, StackCopy> lastCalls = new TreeMap<>();

  private final DoubleCloses closes = new DoubleCloses();

  private final Set<String> objectsMet = new HashSet<>();
  private boolean reachedNth;
  private int hits;
  private String firstHit = "";

  CallInterceptor(CallRule rule, Command.Spawn program, Observer observer, Runnable killProgram) {
    this.rule = rule;
    this.families =
        List.of(new NetworkSockets(program.hostPaths()), new GpuCalls(), new RdmaCalls());
    this.interruptions = new Interruptions(program.plain());
    this.effects =
        new CallEffects(
            interruptions,
            new Pieces(rule.mostPieces()),
            call -> observer.socket(program.anchor(), call.thread().pid(), call.descriptor()));
    this.killProgram = killProgram;
  }

  @Override
  public synchronized void onCall(SystemCall call) {
    if (call.number() == EXIT_GROUP || (call.number() == TGKILL && call.argument(2) == SIGABRT)) {
      // A dump needs the process's memory map.
      List<StackCopy> own =
          lastCalls.values().stream().filter(copy -> copy.pid() == call.thread().pid()).toList();
      own.forEach(copy -> first.add(dump(copy)));
      lastCalls.values().removeAll(own);
    }
    interruptions.onCall(call);
    closes.onCall(call);
    for (CallFamily family : families) {
      family
          .recognise(call, rule.calls().keySet())
          .filter(this::isNamed)
          .ifPresent(member -> meet(call, member));
    }
  }

  private boolean isNamed(CallFamily.Member member) {
    return rule.calls().containsKey(member.call())
        && (rule.afterSockets() == 0 || member.isStream() || member.object().isEmpty())
        && (rule.socket().isEmpty() || rule.socket().equals(member.object()));
  }

  private void meet(SystemCall call, CallFamily.Member member) {
    if (objectsMet.size() < rule.afterSockets()) {
      objectsMet.add(member.object());
      if (objectsMet.size() < rule.afterSockets()) {
        return;
      }
    }
    String key = member.call() + " " + member.object();
    if (sites.size() < MOST_SITES) {
      sites.add(new Site(member.call(), member.object(), counts.getOrDefault(key, 0) + 1));
    }
    // Calls of several threads can end together, and the count then skips a number.
    int number = counts.getOrDefault("", 0) + 1;
    boolean chosen =
        rule.nth() == 0
            || (hits == 0 && (number == rule.nth() || (number > rule.nth() && !reachedNth)));
    reachedNth |= number >= rule.nth();
    count(call, member, key);
    StackCopy interrupted = lastCalls.get(call.thread().id());
    if (interrupted != null && interrupted.registers().stackPointer() == call.stackPointer()) {
      lastCalls.remove(call.thread().id());
    }
    if (chosen) {
      act(call, member);
    }
  }

  private void act(SystemCall call, CallFamily.Member member) {
    boolean once =
        List.of(CallRule.Effect.FAIL, CallRule.Effect.HOLD, CallRule.Effect.KILL)
            .contains(rule.effect());
    List<ProcessDump> place =
        once && hits == 0 ? List.of(dump(StackCopy.of(call.thread()))) : List.of();
    if (apply(call, member)) {
      first.addAll(place);
      firstHit = hits == 0 ? member.call() : firstHit;
      hits++;
    }
  }

  private static ProcessDump dump(StackCopy thread) {
    return new LoadedCode(thread.pid()).dump(0, List.of(thread), each -> false);
  }

  private void count(SystemCall call, CallFamily.Member member, String key) {
    Runnable once = () -> List.of("", key).forEach(each -> counts.merge(each, 1, Integer::sum));
    if (!POLLED.contains(member.call())) {
      once.run();
      return;
    }
    call.atEnd(
        result -> {
          synchronized (this) {
            if (result > 0) {
              once.run();
            }
          }
        });
  }

  private boolean apply(SystemCall call, CallFamily.Member member) {
    switch (rule.effect()) {
      case SHORTEN -> {
        return member.isStream()
            && effects.shorten(call, rule.calls().getOrDefault(member.call(), 0));
      }
      case INTERRUPT -> {
        Optional<StackCopy> before =
            effects.mayInterrupt(call)
                ? Optional.of(StackCopy.of(call.thread()))
                : Optional.empty();
        before.ifPresent(
            copy -> {
              lastCalls.putIfAbsent(copy.thread(), copy);
              call.fail(Libc.EINTR);
            });
        return before.isPresent();
      }
      case FAIL -> {
        int error = rule.calls().getOrDefault(member.call(), 0);
        if (!member.canFailWith().test(error)
            || (error == Libc.EINTR && !effects.canEndWithEintr(call))) {
          return false;
        }
        call.fail(error);
      }
      case HOLD -> call.hold();
      case KILL -> {
        call.hold();
        killProgram.run();
      }
      case NONE -> {
        if (!rule.socket().isEmpty()) {
          lastCalls.put(call.thread().id(), StackCopy.of(call.thread()));
        }
      }
    }
    return true;
  }

  synchronized CallRule.Outcome outcome(CallRule.Detail detail) {
    boolean withStack = detail == CallRule.Detail.STACKS;
    return new CallRule.Outcome(
        hits,
        firstHit,
        detail == CallRule.Detail.HITS ? List.of() : List.copyOf(sites),
        withStack
            ? Stream.concat(first.stream(), lastCalls.values().stream().map(CallInterceptor::dump))
                .toList()
            : List.of(),
        withStack ? closes.first() : List.of());
  }
}
