package io.github.commskit.agent.internal.trace;

import java.util.List;

/** The kernel's {@code user_regs_struct} on x86-64. */
final class Registers {
  static final int COUNT = 27;

  private static final int RAX = 10;
  private static final int ORIG_RAX = 15;
  private static final int RIP = 16;
  private static final int RSP = 19;

  /** rdi, rsi, rdx, r10, r8 and r9. */
  private static final List<Integer> ARGUMENTS = List.of(14, 13, 12, 7, 9, 8);

  private static final int SYSCALL_INSTRUCTION_BYTES = 2;

  private final long[] values;

  Registers(long[] values) {
    this.values = values;
  }

  long[] values() {
    return values;
  }

  long stackPointer() {
    return values[RSP];
  }

  long instructionPointer() {
    return values[RIP];
  }

  /** The number of the system call that the thread is in; negative outside one. */
  long call() {
    return values[ORIG_RAX];
  }

  long result() {
    return values[RAX];
  }

  long[] arguments() {
    return ARGUMENTS.stream().mapToLong(index -> values[index]).toArray();
  }

  void setArgument(int index, long value) {
    values[ARGUMENTS.get(index)] = value;
  }

  /** At a call's start: the kernel then leaves the call out. */
  void skipCall() {
    values[ORIG_RAX] = -1;
  }

  /** At a call's end. */
  void setResult(long result) {
    values[RAX] = result;
  }

  void repeatCall() {
    values[RAX] = values[ORIG_RAX];
    values[RIP] -= SYSCALL_INSTRUCTION_BYTES;
  }
}
