/** The places of a job's ranks, and the processes that take them. */
@NullMarked
package io.github.commskit.internal.slot;

import org.jspecify.annotations.NullMarked;
