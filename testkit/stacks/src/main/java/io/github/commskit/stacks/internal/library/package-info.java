/** Checks, loads and calls native libraries. All offsets are those of 64-bit Linux. */
@NullMarked
package io.github.commskit.stacks.internal.library;

import org.jspecify.annotations.NullMarked;
