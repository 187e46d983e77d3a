/** The reference bootstrap, byte-compatible with NCCL's and with MSCCL++'s. */
@NullMarked
package io.github.commskit.stacks.internal.bootstrap;

import org.jspecify.annotations.NullMarked;
