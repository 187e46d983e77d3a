package io.github.commskit.internal.outcome;

/** Why a scenario did not get to its check. */
public enum Reason {
  /** The stack does not offer what it needs. */
  NOT_OFFERED(Verdict.UNSUPPORTED),
  /** Its fault found nothing to act on. */
  FAULT_NOT_SET_UP(Verdict.UNSUPPORTED),
  /** It builds on another scenario, which has not passed. */
  BLOCKED(Verdict.UNSUPPORTED),
  /** This machine cannot run it. */
  MACHINE(Verdict.SKIPPED),
  /** The user has switched off what it needs. */
  SWITCHED_OFF(Verdict.SKIPPED);

  final Verdict verdict;

  Reason(Verdict verdict) {
    this.verdict = verdict;
  }
}
