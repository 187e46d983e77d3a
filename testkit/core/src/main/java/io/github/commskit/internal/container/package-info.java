/** The container runtime. Nothing outside this package and the guest's knows Testcontainers. */
@NullMarked
package io.github.commskit.internal.container;

import org.jspecify.annotations.NullMarked;
