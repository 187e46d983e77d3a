/**
 * The JVM that the plugin forks: it runs the JUnit Platform launcher, and talks to Maven in lines.
 */
@NullMarked
package io.github.commskit.internal.launch;

import org.jspecify.annotations.NullMarked;
