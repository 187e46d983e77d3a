/** Clocks, and how long things may take. */
@NullMarked
package io.github.commskit.internal.time;

import org.jspecify.annotations.NullMarked;
