/** What the kit does to ranks and to their networks. */
@NullMarked
package io.github.commskit.internal.fault;

import org.jspecify.annotations.NullMarked;
