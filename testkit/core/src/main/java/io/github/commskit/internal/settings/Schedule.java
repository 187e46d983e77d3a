package io.github.commskit.internal.settings;

import io.github.commskit.internal.time.Timing;
import java.util.OptionalInt;

/**
 * Which scenarios run, at what size and at what pace.
 *
 * @param parallel how many run at once; empty for as many as the machine can take
 */
public record Schedule(
    Selection selection, int ranks, long seed, Timing timing, OptionalInt parallel, boolean hold) {}
