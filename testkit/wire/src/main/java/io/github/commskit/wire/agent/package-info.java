/** What the kit and its agent say to each other. Both ship together, so this is no public API. */
@NullMarked
package io.github.commskit.wire.agent;

import org.jspecify.annotations.NullMarked;
