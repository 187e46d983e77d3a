/** The messages between the RAS threads of NCCL 2.26 and later. Each is the body of one frame. */
@NullMarked
package io.github.commskit.wire.ras;

import org.jspecify.annotations.NullMarked;
