package io.github.commskit.internal.node;

/**
 * What a program on a node may take.
 *
 * @param slowdown how many times longer things take than on the machine itself
 * @param memory in bytes
 */
public record NodeLimits(int slowdown, long memory) {}
