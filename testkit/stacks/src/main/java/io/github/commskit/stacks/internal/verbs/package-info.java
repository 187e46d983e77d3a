/** The reference transport on libibverbs. */
@NullMarked
package io.github.commskit.stacks.internal.verbs;

import org.jspecify.annotations.NullMarked;
