/** Programs that speak no rank protocol, and the remote shell of a launcher. */
@NullMarked
package io.github.commskit.internal.program;

import org.jspecify.annotations.NullMarked;
