/** The JUnit extension. */
@NullMarked
package io.github.commskit.internal.junit;

import org.jspecify.annotations.NullMarked;
