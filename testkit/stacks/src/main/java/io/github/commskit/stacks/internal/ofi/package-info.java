/** The reference transports on libfabric. */
@NullMarked
package io.github.commskit.stacks.internal.ofi;

import org.jspecify.annotations.NullMarked;
