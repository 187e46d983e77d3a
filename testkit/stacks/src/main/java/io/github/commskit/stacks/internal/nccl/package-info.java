/** Runs the bootstrap code of an unmodified libnccl as a rank. */
@NullMarked
package io.github.commskit.stacks.internal.nccl;

import org.jspecify.annotations.NullMarked;
