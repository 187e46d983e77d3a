package io.github.commskit;

import java.util.List;

/** A rank's program and all its descendants. Each fault is in effect when its method returns. */
public interface RankProcess {
  /** Sets a variable for the next start. */
  void setVariable(String name, String value);

  /** Removes a variable for the next start. */
  void unsetVariable(String name);

  /**
   * Runs the reference stack here from the next start, in the wire format of the stack under test.
   * That makes a mixed job.
   */
  void useReferenceStack();

  /** Runs another rank program here from the next start. Its files must be visible to ranks. */
  void useCommand(List<String> command);

  /** Sends {@code quit}, and says whether the program exited within the timeout. */
  boolean quit();

  /** Closes the program's input, and says whether it exited within the timeout. */
  boolean endInput();

  /** Kills it with SIGKILL. Its death is then no failure. */
  void kill();

  /**
   * Kills it if it runs. A new process, which knows nothing of the old one, starts on first need.
   */
  void restart();

  /** Stops it with SIGSTOP, until the fault is undone. */
  Fault freeze();

  /** Sends a signal by its number, and lets the rank settle. It is expected to survive. */
  void signal(int number);

  /** Lowers the soft descriptor limit so that only this many more can be opened. */
  DescriptorLimit limitDescriptors(int spare);

  /** Its memory, its CPU time and the size of its log. */
  default ResourceUse resourceUse() {
    throw new UnsupportedOperationException("only the kit's own ranks can be measured");
  }

  /** Chooses system calls by name, for a fault; with no name, all socket calls. */
  default SystemCalls systemCalls(String... names) {
    throw new UnsupportedOperationException("only the kit's own ranks can be traced");
  }

  /** From the next start it inherits this many open descriptors, so its own get higher numbers. */
  default void inheritDescriptors(int count) {
    throw new UnsupportedOperationException("only the kit's own ranks can be started");
  }

  /** Holds a copy of each TCP socket that it has now, as a child that it had forked would. */
  default Fault holdSocketCopies() {
    throw new UnsupportedOperationException("only the kit's own ranks can be traced");
  }

  /**
   * Lowers the soft limit on locked memory, as {@code ulimit -l} does. What is registered stays.
   */
  default Fault limitLockedMemory(long bytes) {
    throw new UnsupportedOperationException("only the kit's own ranks can be limited");
  }

  /**
   * Where it listens now: by TCP, and then by RDMA CM, where a stray's bytes are a request's
   * private data.
   */
  default List<Port> listeners() {
    throw new UnsupportedOperationException("only the kit's own ranks can be observed");
  }
}
