/** Verdicts, and the console, XML and JSON forms of them. */
@NullMarked
package io.github.commskit.internal.report;

import org.jspecify.annotations.NullMarked;
