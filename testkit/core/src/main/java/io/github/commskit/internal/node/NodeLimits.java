package io.github.commskit.internal.node;

import io.github.commskit.internal.time.Timing;

/**
 * What a program on a node may take.
 *
 * @param memory in bytes
 */
public record NodeLimits(Timing timing, long memory) {}
