package io.github.commskit.internal.agent;

import io.github.commskit.internal.KitException;

/** Takes a program's events, on the one thread that reads its agent's channel. */
public interface ProgramListener {
  void onStdout(byte[] bytes);

  void onStderr(byte[] bytes);

  void onDescriptors(int count);

  /** The agent kills the program, which holds this many bytes. */
  void onOutOfMemory(long bytes);

  void onExit(int waitStatus);

  void onAgentLost(KitException cause);
}
