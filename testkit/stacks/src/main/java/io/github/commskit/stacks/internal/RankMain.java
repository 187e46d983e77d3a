package io.github.commskit.stacks.internal;

import io.github.commskit.rank.RankProgram;
import io.github.commskit.rank.RankStack;
import io.github.commskit.rank.StackFactory;
import java.io.IOException;
import java.nio.channels.SocketChannel;
import java.util.List;
import java.util.Map;

/** The reference stack as a rank program. With the argument {@code train} it warms up first. */
public final class RankMain {
  private RankMain() {}

  public static void main(String[] arguments) throws Exception {
    startWhatNeedsADescriptor();
    ignoreSigusr1();
    if (List.of(arguments).contains("train")) {
      TrainingRun.run();
    }
    RankProgram.run(new Reference());
  }

  /**
   * The JDK starts these parts at first need, and they stay broken if no descriptor is free then.
   */
  private static void startWhatNeedsADescriptor() throws IOException {
    // Else it is read from a file.
    System.setProperty("jdk.includeInExceptions", "");
    SocketChannel.open().close();
  }

  /** A class, since the first lambda would lengthen each start. */
  private static final class Reference implements StackFactory {
    @Override
    public RankStack open(Map<String, String> environment) throws IOException {
      return ReferenceStack.open(environment);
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
}
