/** The ranks as a scenario sees them: its calls become requests, and its waits become checks. */
@NullMarked
package io.github.commskit.internal.request;

import org.jspecify.annotations.NullMarked;
