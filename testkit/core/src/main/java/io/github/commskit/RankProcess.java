package io.github.commskit;

/** A rank's program and all its descendants. Each fault has landed when its method returns. */
public interface RankProcess {
  /** Sets a variable for the next start. */
  void setVariable(String name, String value);

  /** Removes a variable for the next start. */
  void unsetVariable(String name);

  /** Kills it with SIGKILL. Its death is then no failure. */
  void kill();

  /**
   * Kills it if it runs. A new process, which knows nothing of the old one, starts on first need.
   */
  void restart();

  /** Stops it with SIGSTOP, until the fault is undone. */
  Fault freeze();

  /** Sends a signal by its number. The rank is expected to survive it. */
  void signal(int number);

  /** Lowers the soft descriptor limit so that only this many more can be opened. */
  DescriptorLimit limitDescriptors(int spare);
}
