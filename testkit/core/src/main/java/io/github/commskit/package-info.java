/**
 * The scenario API. Start at {@link io.github.commskit.CommsScenario} and {@link
 * io.github.commskit.Job}.
 */
@NullMarked
package io.github.commskit;

import org.jspecify.annotations.NullMarked;
