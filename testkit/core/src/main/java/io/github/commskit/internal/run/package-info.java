/** One run: its runtime, what the stack says of itself, and the catalogue of scenarios. */
@NullMarked
package io.github.commskit.internal.run;

import org.jspecify.annotations.NullMarked;
