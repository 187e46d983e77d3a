/** What the outcomes of a run mean for the build: known failures, baselines and strictness. */
@NullMarked
package io.github.commskit.internal.gate;

import org.jspecify.annotations.NullMarked;
