package io.github.commskit.internal.fault;

import io.github.commskit.SystemCallFault;
import io.github.commskit.SystemCalls;
import io.github.commskit.internal.Text;
import io.github.commskit.internal.process.SupervisedProcess;
import io.github.commskit.wire.agent.CallRule;
import io.github.commskit.wire.agent.CallRule.Effect;
import io.github.commskit.wire.agent.GpuObject;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * A choice of a rank's system calls.
 *
 * @param process asked late, because a rank starts on first need
 */
public record ChosenCalls(
    Supplier<SupervisedProcess> process,
    Faults faults,
    Set<String> calls,
    String socket,
    int afterSockets,
    int nth)
    implements SystemCalls {
  /** An emulated guest traces some 15 calls a second, so a few KiB would outlast any timeout. */
  private static final int MOST_EMULATED_PIECES = 16;

  public static SystemCalls named(
      Supplier<SupervisedProcess> process, Faults faults, List<String> names) {
    return new ChosenCalls(process, faults, CallErrors.calls(names), "", 0, 0);
  }

  @Override
  public SystemCalls on(String name) {
    if (!name.matches("|(accepted |earlier )?socket [1-9]\\d*")
        && Stream.of(GpuObject.values()).map(GpuObject::word).noneMatch(name::equals)) {
      throw new IllegalArgumentException(
          "a socket is named like `socket 2`, `accepted socket 1` or `earlier socket 1`,"
              + " and an object of the GPU like `device-memory`, not `"
              + name
              + "`");
    }
    return new ChosenCalls(process, faults, calls, name, afterSockets, nth);
  }

  @Override
  public SystemCalls fromSocket(int number) {
    return new ChosenCalls(process, faults, calls, socket, number, nth);
  }

  @Override
  public SystemCalls nth(int number) {
    if (number < 1) {
      throw new IllegalArgumentException("calls are counted from 1, and not from " + number);
    }
    return new ChosenCalls(process, faults, calls, socket, afterSockets, number);
  }

  @Override
  public SystemCallFault record() {
    return start(Effect.NONE, call -> 0, socket.isEmpty() ? "recorded" : "last made");
  }

  @Override
  public SystemCallFault fail() {
    String errors =
        calls.stream().map(CallErrors::usualAt).distinct().collect(Collectors.joining(" or "));
    return start(
        Effect.FAIL,
        call -> CallErrors.number(CallErrors.usualAt(call), call),
        "failed with " + errors);
  }

  @Override
  public SystemCallFault fail(String error) {
    return start(Effect.FAIL, call -> CallErrors.number(error, call), "failed with " + error);
  }

  @Override
  public SystemCallFault shorten(int mostBytes) {
    if (mostBytes < 1) {
      throw new IllegalArgumentException(
          "a short read or write moves at least 1 byte, and not " + mostBytes);
    }
    String later = isEmulated() ? ", or to half after " + MOST_EMULATED_PIECES + " calls" : "";
    return start(
        Effect.SHORTEN, call -> mostBytes, "cut to " + Text.count(mostBytes, "byte") + later);
  }

  private boolean isEmulated() {
    return process.get().node().slowdown() > 1;
  }

  @Override
  public SystemCallFault interrupt() {
    return start(Effect.INTERRUPT, call -> 0, "interrupted");
  }

  @Override
  public SystemCallFault hold() {
    return start(Effect.HOLD, call -> 0, "held");
  }

  @Override
  public SystemCallFault kill() {
    return start(Effect.KILL, call -> 0, "made fatal");
  }

  private SystemCallFault start(Effect effect, Function<String, Integer> amount, String done) {
    CallRule rule =
        new CallRule(
            calls.stream().collect(Collectors.toMap(call -> call, amount)),
            socket,
            afterSockets,
            nth,
            effect,
            isEmulated() ? MOST_EMULATED_PIECES : Integer.MAX_VALUE);
    String which =
        CallErrors.describe(calls)
            + (nth == 0 ? "" : " number " + nth)
            + (socket.isEmpty() ? "" : " of " + socket);
    return CallFault.start(process.get(), faults, rule, which, done);
  }
}
