/**
 * The SDK for rank programs in Java: implement {@link io.github.commskit.rank.Bootstrap}, {@link
 * io.github.commskit.rank.Transport} or both, and pass them to {@link
 * io.github.commskit.rank.RankProgram#run}.
 *
 * <p>All calls to a stack come from one platform thread. An {@link UnsupportedOperationException}
 * becomes the answer {@code unsupported}; any other exception becomes {@code error}.
 */
@NullMarked
package io.github.commskit.rank;

import org.jspecify.annotations.NullMarked;
