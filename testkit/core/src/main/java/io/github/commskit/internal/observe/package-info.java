/** What the operating system shows of ranks, and what follows from it. */
@NullMarked
package io.github.commskit.internal.observe;

import org.jspecify.annotations.NullMarked;
