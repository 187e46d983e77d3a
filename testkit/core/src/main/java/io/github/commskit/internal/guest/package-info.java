/** QEMU guests whose kernel has Soft-RoCE: how they are prepared, cached and run. */
@NullMarked
package io.github.commskit.internal.guest;

import org.jspecify.annotations.NullMarked;
