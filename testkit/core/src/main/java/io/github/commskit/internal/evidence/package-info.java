/** What a scenario leaves for its reports: typed events, and logs. */
@NullMarked
package io.github.commskit.internal.evidence;

import org.jspecify.annotations.NullMarked;
