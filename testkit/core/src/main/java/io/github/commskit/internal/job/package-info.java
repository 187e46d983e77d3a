/** The scenario API, put together from sessions, faults and observers. */
@NullMarked
package io.github.commskit.internal.job;

import org.jspecify.annotations.NullMarked;
