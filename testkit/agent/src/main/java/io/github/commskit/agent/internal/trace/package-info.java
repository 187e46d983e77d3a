/**
 * Follows a program with ptrace: for its stacks, and for faults in its system calls. x86-64 only.
 */
@NullMarked
package io.github.commskit.agent.internal.trace;

import org.jspecify.annotations.NullMarked;
