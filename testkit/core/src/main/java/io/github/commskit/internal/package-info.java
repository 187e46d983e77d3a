/** Everything under this package may change in any release. */
@NullMarked
package io.github.commskit.internal;

import org.jspecify.annotations.NullMarked;
