package io.github.commskit.agent.internal.trace;

import com.sun.jna.Memory;
import com.sun.jna.Native;
import com.sun.jna.Pointer;
import io.github.commskit.agent.internal.os.Libc;
import io.github.commskit.agent.internal.proc.ProcFiles;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Optional;
import java.util.function.Consumer;

/** One traced thread, and the calls of ptrace on it. Only its tracer's thread may use it. */
final class Tracee {
  private static final int CONT = 7;
  private static final int GETREGS = 12;
  private static final int SETREGS = 13;
  private static final int DETACH = 17;
  private static final int SYSCALL = 24;
  private static final int GETEVENTMSG = 0x4201;
  private static final int SEIZE = 0x4206;
  private static final int INTERRUPT = 0x4207;
  private static final int LISTEN = 0x4208;
  private static final int GET_SYSCALL_INFO = 0x420e;

  /** Marked system calls, forks, vforks, clones, execs and exits; and death with the tracer. */
  private static final int OPTIONS = 0x5f | 0x100000;

  private static final int SYSCALL_INFO_BYTES = 88;
  private static final int CLOSE = 3;

  private final int id;
  private final Memory buffer;
  private int pid;

  /** The buffer is the tracer's, and holds the registers. */
  Tracee(int id, Memory buffer) {
    this.id = id;
    this.buffer = buffer;
  }

  int id() {
    return id;
  }

  /** Its process. */
  int pid() {
    if (pid == 0) {
      String group = ProcFiles.status(String.valueOf(id), "Tgid");
      pid = group.isEmpty() ? id : Integer.parseInt(group);
    }
    return pid;
  }

  /** One of the kernel's sets of signals, such as {@code SigCgt}; empty if the thread has gone. */
  long signals(String set) {
    String mask = ProcFiles.status(String.valueOf(id), set);
    return mask.isEmpty() ? 0 : Long.parseUnsignedLong(mask, 16);
  }

  /** Gives 0, or the number of the error. */
  int seize() {
    return Libc.ptrace(SEIZE, id, 0, OPTIONS) == 0 ? 0 : Native.getLastError();
  }

  /** Makes it stop soon. False if it has gone. */
  boolean interrupt() {
    return Libc.ptrace(INTERRUPT, id, 0, 0) == 0;
  }

  void resume(boolean stopAtCalls, int signal) {
    Libc.ptrace(stopAtCalls ? SYSCALL : CONT, id, 0, signal);
  }

  /** Leaves it stopped, as a signal has asked, until another continues it. */
  void stayStopped() {
    Libc.ptrace(LISTEN, id, 0, 0);
  }

  void detach(int signal) {
    Libc.ptrace(DETACH, id, 0, signal);
  }

  /** The new thread's id at a clone, its former one at an exec, or the wait status at an exit. */
  int eventMessage() {
    return Libc.ptrace(GETEVENTMSG, id, 0, Pointer.nativeValue(buffer)) == 0 ? buffer.getInt(0) : 0;
  }

  /** All 0 if it has been killed meanwhile. */
  Registers registers() {
    boolean read = Libc.ptrace(GETREGS, id, 0, Pointer.nativeValue(buffer)) == 0;
    return new Registers(
        read ? buffer.getLongArray(0, Registers.COUNT) : new long[Registers.COUNT]);
  }

  void change(Consumer<Registers> change) {
    Registers registers = registers();
    change.accept(registers);
    buffer.write(0, registers.values(), 0, Registers.COUNT);
    Libc.ptrace(SETREGS, id, 0, Pointer.nativeValue(buffer));
  }

  /** At a stop for a system call: the call if it is about to begin, and nothing if it has ended. */
  Optional<SystemCall> enteringCall() {
    long length =
        Libc.ptrace(GET_SYSCALL_INFO, id, SYSCALL_INFO_BYTES, Pointer.nativeValue(buffer));
    return length > 0 && buffer.getByte(0) == 1
        ? Optional.of(
            new SystemCall(
                this, (int) buffer.getLong(24), buffer.getLongArray(32, 6), buffer.getLong(16)))
        : Optional.empty();
  }

  /** Follows {@link #enteringCall} at the end of a call. */
  long callResult() {
    return buffer.getLong(24);
  }

  /** Some calls, such as epoll_wait, end with EINTR at a stop that only a tracer has caused. */
  void hideInterruption() {
    Registers now = registers();
    if (now.result() == -Libc.EINTR && now.call() >= 0 && now.call() != CLOSE) {
      change(Registers::repeatCall);
    }
  }

  /** As much of the range as can be read from its start. */
  byte[] read(long address, int length) {
    return ProcessMemory.read(id, address, length);
  }

  long readLong(long address) {
    byte[] bytes = read(address, Long.BYTES);
    return bytes.length < Long.BYTES
        ? 0
        : ByteBuffer.wrap(bytes).order(ByteOrder.nativeOrder()).getLong();
  }

  boolean writeLong(long address, long value) {
    return ProcessMemory.write(
        id,
        address,
        ByteBuffer.allocate(Long.BYTES).order(ByteOrder.nativeOrder()).putLong(value).array());
  }
}
