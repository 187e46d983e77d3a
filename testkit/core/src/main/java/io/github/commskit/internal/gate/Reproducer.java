package io.github.commskit.internal.gate;

/**
 * The plan behind a finding of an exploration.
 *
 * @param file relative to the reports
 * @param replays how often it was run on fresh ranks
 * @param replayFailures how often it then failed in the same way
 */
public record Reproducer(String file, String text, int steps, int replays, int replayFailures) {}
