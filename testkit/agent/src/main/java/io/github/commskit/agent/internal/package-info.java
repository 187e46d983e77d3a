/** The agent's entry point and its dispatch of the kit's calls. */
@NullMarked
package io.github.commskit.agent.internal;

import org.jspecify.annotations.NullMarked;
