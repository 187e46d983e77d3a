package io.github.commskit.internal.generate;

import io.github.commskit.internal.plan.Plan;
import io.github.commskit.internal.plan.Setup;
import java.util.Deque;

/**
 * Plans that can run on the same processes.
 *
 * @param plans those that are still to run
 */
public record Series(Area area, Setup setup, long seed, Deque<Plan> plans) {}
