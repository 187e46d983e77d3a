package io.github.commskit.internal.run;

/** How a scenario gets the machine. */
public enum Turn {
  BESIDE_OTHERS,
  ALONE,
  /** Alone and for the second time, since timing has left doubt about a failure. */
  CONFIRMING
}
