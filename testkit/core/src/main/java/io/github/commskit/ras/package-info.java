/**
 * A client and a scripted peer for NCCL's RAS service. Start at {@link
 * io.github.commskit.ras.RasNetwork}.
 */
@NullMarked
package io.github.commskit.ras;

import org.jspecify.annotations.NullMarked;
