/** The reference transports on libfabric. */
@NullMarked
package io.github.commskit.rank.internal.ofi;

import org.jspecify.annotations.NullMarked;
