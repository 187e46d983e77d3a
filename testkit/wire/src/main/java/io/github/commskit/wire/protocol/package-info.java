/** The lines of the rank protocol, for both the kit's side and the rank's. */
@NullMarked
package io.github.commskit.wire.protocol;

import org.jspecify.annotations.NullMarked;
