/**
 * NCCL's monitoring network. {@link io.github.commskit.stacks.internal.ras.RasNode} is the
 * protocol, with no socket or clock of its own; {@link
 * io.github.commskit.stacks.internal.ras.RasService} runs it on the network thread.
 */
@NullMarked
package io.github.commskit.stacks.internal.ras;

import org.jspecify.annotations.NullMarked;
