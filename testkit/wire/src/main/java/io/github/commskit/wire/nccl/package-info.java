/** The bytes on the sockets of NCCL and MSCCL++. Integers are little-endian; ports are not. */
@NullMarked
package io.github.commskit.wire.nccl;

import org.jspecify.annotations.NullMarked;
