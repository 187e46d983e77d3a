package io.github.commskit.stacks.internal;

import io.github.commskit.rank.RankProgram;
import io.github.commskit.rank.RankStack;
import io.github.commskit.rank.StackFactory;
import io.github.commskit.stacks.internal.nccl.NcclStack;
import io.github.commskit.stacks.internal.netplugin.NetPluginStack;
import java.io.IOException;
import java.util.List;
import java.util.Map;

/** The rank programs: {@code reference}, {@code nccl LIBRARY} and {@code net-plugin LIBRARY}. */
public final class RankMain implements StackFactory {
  private final List<String> arguments;

  RankMain(List<String> arguments) {
    this.arguments = arguments;
  }

  public static void main(String[] arguments) throws Exception {
    RankMain main = new RankMain(List.of(arguments));
    if (main.matches("nccl", 1)) {
      new NcclStack().run(arguments[1]);
    } else if (main.matches("net-plugin", 1)) {
      new NetPluginStack().run(arguments[1]);
    } else if (main.matches("train", 0)) {
      ignoreSigusr1();
      TrainingRun.run();
      RankProgram.run(ReferenceStack::open);
    } else {
      ignoreSigusr1();
      RankProgram.run(main);
    }
  }

  /** The JDK's only API for signals draws a compiler warning that cannot be turned off. */
  private static void ignoreSigusr1() {
    try {
      Class<?> signal = Class.forName("sun.misc.Signal");
      Class<?> handler = Class.forName("sun.misc.SignalHandler");
      signal
          .getMethod("handle", signal, handler)
          .invoke(
              null,
              signal.getConstructor(String.class).newInstance("USR1"),
              handler.getField("SIG_IGN").get(null));
    } catch (ReflectiveOperationException e) {
      System.err.println("SIGUSR1 will end this rank: " + e);
    }
  }

  @Override
  public RankStack open(Map<String, String> environment) throws Exception {
    if (matches("reference", 0)) {
      return ReferenceStack.open(environment);
    }
    throw new IOException(
        "the arguments must be `reference`, `nccl LIBRARY` or `net-plugin LIBRARY`, not `"
            + String.join(" ", arguments)
            + "`");
  }

  private boolean matches(String stack, int operands) {
    return arguments.size() == 1 + operands && arguments.get(0).equals(stack);
  }
}
