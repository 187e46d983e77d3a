/** The reference bootstrap, byte-compatible with NCCL's and with MSCCL++'s. */
@NullMarked
package io.github.commskit.rank.internal.bootstrap;

import org.jspecify.annotations.NullMarked;
