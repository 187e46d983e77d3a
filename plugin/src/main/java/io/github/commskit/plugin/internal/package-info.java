/** The fork and its class path. */
@NullMarked
package io.github.commskit.plugin.internal;

import org.jspecify.annotations.NullMarked;
