/** Makes plans up, and makes them smaller. It is pure: all follows from a seed. */
@NullMarked
package io.github.commskit.internal.generate;

import org.jspecify.annotations.NullMarked;
