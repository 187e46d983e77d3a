/** What happened in a scenario, as values, and the pure function that judges it. */
@NullMarked
package io.github.commskit.internal.outcome;

import org.jspecify.annotations.NullMarked;
