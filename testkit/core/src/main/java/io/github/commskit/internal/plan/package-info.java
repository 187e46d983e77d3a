/** Plans as values, and their text form. */
@NullMarked
package io.github.commskit.internal.plan;

import org.jspecify.annotations.NullMarked;
