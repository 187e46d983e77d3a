/** Readers of {@code /proc}. */
@NullMarked
package io.github.commskit.agent.internal.proc;

import org.jspecify.annotations.NullMarked;
