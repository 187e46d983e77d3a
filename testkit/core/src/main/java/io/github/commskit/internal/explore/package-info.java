/** Searches for failures with generated plans, and reports the shortest plan of each. */
@NullMarked
package io.github.commskit.internal.explore;

import org.jspecify.annotations.NullMarked;
