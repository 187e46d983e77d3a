/** The reference transport on libibverbs. */
@NullMarked
package io.github.commskit.rank.internal.verbs;

import org.jspecify.annotations.NullMarked;
