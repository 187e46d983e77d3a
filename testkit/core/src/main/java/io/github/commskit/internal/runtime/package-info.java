/** The places where ranks run. */
@NullMarked
package io.github.commskit.internal.runtime;

import org.jspecify.annotations.NullMarked;
