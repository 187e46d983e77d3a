/** Drives an NCCL net plugin as a transport. */
@NullMarked
package io.github.commskit.stacks.internal.netplugin;

import org.jspecify.annotations.NullMarked;
