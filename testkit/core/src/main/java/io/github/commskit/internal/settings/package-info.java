/** A run's parameters, read from text once and checked. */
@NullMarked
package io.github.commskit.internal.settings;

import org.jspecify.annotations.NullMarked;
