/** Counts what ranks hold, and decides what of it is a leak. */
@NullMarked
package io.github.commskit.internal.leak;

import org.jspecify.annotations.NullMarked;
