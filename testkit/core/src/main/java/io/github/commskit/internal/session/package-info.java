/** The conversation with one rank program, in the rank protocol. */
@NullMarked
package io.github.commskit.internal.session;

import org.jspecify.annotations.NullMarked;
