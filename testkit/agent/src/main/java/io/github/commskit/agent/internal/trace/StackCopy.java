package io.github.commskit.agent.internal.trace;

import io.github.commskit.agent.internal.proc.ProcFiles;
import io.github.commskit.wire.agent.ProcessDump;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.LongBuffer;
import java.util.Base64;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/** A thread's registers and stack, copied while it was stopped. */
@SuppressWarnings("ArrayRecordComponent") // Never compared.
record StackCopy(
    int pid,
    int thread,
    Registers registers,
    long address,
    byte[] stack,
    String call,
    List<Integer> descriptors) {
  private static final int MOST_BYTES = 192 << 10;
  private static final int PAGE_BYTES = 4096;

  /** After an overflow, the stack pointer is in the guard below the stack. */
  private static final int MOST_GUARD_PAGES = 64;

  static StackCopy of(Tracee thread) {
    Registers registers = thread.registers();
    SystemCall call =
        new SystemCall(
            thread, (int) registers.call(), registers.arguments(), registers.stackPointer());
    long address = registers.stackPointer();
    byte[] stack = thread.read(address, MOST_BYTES);
    for (int page = 0; stack.length == 0 && page < MOST_GUARD_PAGES; page++) {
      address = (address | (PAGE_BYTES - 1)) + 1;
      stack = thread.read(address, MOST_BYTES);
    }
    String name =
        call.name().isEmpty() && registers.call() >= 0
            ? "system call " + registers.call()
            : call.name();
    return new StackCopy(
        thread.pid(), thread.id(), registers, address, stack, name, call.descriptors());
  }

  /** Every word that may be a return address. */
  LongStream words() {
    LongBuffer words = ByteBuffer.wrap(stack).order(ByteOrder.nativeOrder()).asLongBuffer();
    return LongStream.concat(
        LongStream.of(registers.instructionPointer()),
        IntStream.range(0, words.limit()).mapToLong(words::get));
  }

  ProcessDump.ThreadDump toDump(boolean blocked) {
    return new ProcessDump.ThreadDump(
        thread,
        ProcFiles.readIfThere("/proc/" + thread + "/comm").strip(),
        LongStream.of(registers.values()).boxed().toList(),
        address,
        Base64.getEncoder().encodeToString(stack),
        call,
        descriptors,
        blocked);
  }
}
