/** The kit's end of the agent's channel. */
@NullMarked
package io.github.commskit.internal.agent;

import org.jspecify.annotations.NullMarked;
