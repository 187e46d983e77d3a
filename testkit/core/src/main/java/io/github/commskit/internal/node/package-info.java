/** The place where one rank runs, and the agent's calls that stand behind it. */
@NullMarked
package io.github.commskit.internal.node;

import org.jspecify.annotations.NullMarked;
