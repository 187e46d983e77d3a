/**
 * What the rank protocol allows: which steps are valid, and which answers. It has no clock and does
 * no I/O.
 */
@NullMarked
package io.github.commskit.internal.model;

import org.jspecify.annotations.NullMarked;
