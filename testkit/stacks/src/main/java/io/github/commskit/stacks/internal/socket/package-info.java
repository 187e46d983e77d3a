/** The reference stack's transport over plain TCP. */
@NullMarked
package io.github.commskit.stacks.internal.socket;

import org.jspecify.annotations.NullMarked;
