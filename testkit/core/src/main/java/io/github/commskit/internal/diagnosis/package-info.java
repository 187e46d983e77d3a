/** Native stack traces, and what they say about where a failure lies. */
@NullMarked
package io.github.commskit.internal.diagnosis;

import org.jspecify.annotations.NullMarked;
