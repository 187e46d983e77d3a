package io.github.commskit.internal.slot;

import io.github.commskit.internal.process.SupervisedProcess;
import java.util.Optional;

/** A program in a slot that speaks no protocol. */
public interface PlainCommand {
  /** Its process, which is made on first need and waits until it is started. */
  SupervisedProcess supervised();

  Optional<SupervisedProcess> ifStarted();

  /** Kills it. It can then be started again. */
  void reset();
}
