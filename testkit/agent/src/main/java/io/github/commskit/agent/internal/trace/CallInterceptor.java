package io.github.commskit.agent.internal.trace;

import io.github.commskit.wire.agent.CallRule;
import io.github.commskit.wire.agent.CallRule.Site;
import io.github.commskit.wire.agent.ProcessDump;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Applies one rule to a program's calls on its network sockets. */
final class CallInterceptor implements Hook {
  private static final int MOST_SITES = 4096;

  /** A stack may poll with these, so they count only when they have got somewhere. */
  private static final Set<String> POLLED =
      Set.of("accept", "send", "recv", "poll", "select", "epoll_wait");

  private final CallRule rule;
  private final NetworkSockets sockets;
  private final Runnable killProgram;
  private final CallEffects effects = new CallEffects();
  private final Map<String, Integer> counts = new HashMap<>();
  private final Set<Site> sites = new LinkedHashSet<>();
  private final List<ProcessDump> first = new ArrayList<>();
  private int hits;

  CallInterceptor(CallRule rule, List<String> hostPaths, Runnable killProgram) {
    this.rule = rule;
    this.sockets = new NetworkSockets(hostPaths);
    this.killProgram = killProgram;
  }

  @Override
  public synchronized void onCall(SystemCall call) {
    boolean named = rule.calls().contains(call.name());
    // Sockets get their names in the order of their first use, whatever the rule is about.
    Optional<NetworkSockets.Socket> socket =
        named || !isWait(call) ? sockets.of(call) : Optional.empty();
    if (!named
        || socket.isEmpty()
        || !(rule.socket().isEmpty() || rule.socket().equals(socket.get().name()))) {
      return;
    }
    String key = call.name() + " " + socket.get().name();
    if (sites.size() < MOST_SITES) {
      sites.add(new Site(call.name(), socket.get().name(), counts.getOrDefault(key, 0) + 1));
    }
    boolean chosen = rule.nth() == 0 || (hits == 0 && rule.nth() == counts.getOrDefault("", 0) + 1);
    count(call, key);
    if (chosen) {
      Optional<StackCopy> place =
          hits == 0 && rule.effect() != CallRule.Effect.NONE
              ? Optional.of(StackCopy.of(call.thread()))
              : Optional.empty();
      if (apply(call, socket.get())) {
        hits++;
        place.ifPresent(
            copy -> first.add(new LoadedCode(copy.pid()).dump(0, List.of(copy), each -> false)));
        if (rule.effect() == CallRule.Effect.KILL) {
          killProgram.run();
        }
      }
    }
  }

  private static boolean isWait(SystemCall call) {
    return List.of("poll", "select", "epoll_wait").contains(call.name());
  }

  private void count(SystemCall call, String key) {
    Runnable once = () -> List.of("", key).forEach(each -> counts.merge(each, 1, Integer::sum));
    if (!POLLED.contains(call.name())) {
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

  private boolean apply(SystemCall call, NetworkSockets.Socket socket) {
    switch (rule.effect()) {
      case SHORTEN -> {
        return socket.isStream() && effects.shorten(call, rule.amount());
      }
      case INTERRUPT -> {
        return effects.interrupt(call);
      }
      case FAIL -> call.fail(rule.amount());
      case HOLD, KILL -> call.hold();
      case NONE -> {}
    }
    return true;
  }

  synchronized CallRule.Outcome outcome(boolean withStack) {
    return new CallRule.Outcome(
        hits, List.copyOf(sites), withStack ? List.copyOf(first) : List.of());
  }
}
