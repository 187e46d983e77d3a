/** Looks at a job after a failure, to find its kind, its place, and whether the kit is to blame. */
@NullMarked
package io.github.commskit.internal.inspection;

import org.jspecify.annotations.NullMarked;
