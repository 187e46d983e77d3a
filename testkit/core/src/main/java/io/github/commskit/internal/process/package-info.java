/** A running program, whatever it speaks, and the waits that watch it. */
@NullMarked
package io.github.commskit.internal.process;

import org.jspecify.annotations.NullMarked;
