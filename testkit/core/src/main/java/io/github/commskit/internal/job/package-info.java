/** Runs a scenario's job from its start to its end, and gives the facts. */
@NullMarked
package io.github.commskit.internal.job;

import org.jspecify.annotations.NullMarked;
