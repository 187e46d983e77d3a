/** The reference stack's transport over plain TCP. */
@NullMarked
package io.github.commskit.rank.internal.socket;

import org.jspecify.annotations.NullMarked;
