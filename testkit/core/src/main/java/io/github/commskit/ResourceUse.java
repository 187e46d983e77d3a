package io.github.commskit;

import java.time.Duration;

/** What a rank's living processes have used so far, as the kernel counts it. */
public interface ResourceUse {
  long residentBytes();

  /** The part of its resident memory that no file backs, such as its heap. */
  long privateBytes();

  Duration cpuTime();

  /** For how long its living threads have been ready to run and have had no core. */
  Duration runQueueTime();

  /** All that it has printed in this scenario, apart from its answers. */
  long logBytes();
}
