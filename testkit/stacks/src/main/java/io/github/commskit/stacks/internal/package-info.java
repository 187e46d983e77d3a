/** The rank programs that ship with the kit. Nothing here or below is public API. */
@NullMarked
package io.github.commskit.stacks.internal;

import org.jspecify.annotations.NullMarked;
