/** Ranks in the pods of a Kubernetes cluster. */
@NullMarked
package io.github.commskit.internal.kubernetes;

import org.jspecify.annotations.NullMarked;
