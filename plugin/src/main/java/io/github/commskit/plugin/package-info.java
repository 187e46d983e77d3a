/** The goals. Each one gathers its parameters and forks a JVM that does the work. */
@NullMarked
package io.github.commskit.plugin;

import org.jspecify.annotations.NullMarked;
