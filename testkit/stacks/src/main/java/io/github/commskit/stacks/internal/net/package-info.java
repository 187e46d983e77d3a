/**
 * Non-blocking TCP on one thread. Unless a class says that it locks by itself, its methods must be
 * called with the monitor of its {@link io.github.commskit.stacks.internal.net.EventLoop} held.
 */
@NullMarked
package io.github.commskit.stacks.internal.net;

import org.jspecify.annotations.NullMarked;
