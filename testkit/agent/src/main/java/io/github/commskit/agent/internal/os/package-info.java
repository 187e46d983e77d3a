/** System calls that the JDK does not offer. */
@NullMarked
package io.github.commskit.agent.internal.os;

import org.jspecify.annotations.NullMarked;
