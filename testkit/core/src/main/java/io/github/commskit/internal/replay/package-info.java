/** Runs plans on real ranks. */
@NullMarked
package io.github.commskit.internal.replay;

import org.jspecify.annotations.NullMarked;
