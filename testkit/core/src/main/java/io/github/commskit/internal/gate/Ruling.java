package io.github.commskit.internal.gate;

import io.github.commskit.internal.outcome.Verdict;

/**
 * A scenario's verdict once the known failures and the baseline have been applied.
 *
 * @param remark says why a failure is accepted, or why it is not although it is listed; or empty
 */
public record Ruling(Verdict verdict, String remark) {}
