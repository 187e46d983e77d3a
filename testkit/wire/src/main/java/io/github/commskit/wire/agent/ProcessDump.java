package io.github.commskit.wire.agent;

import java.util.List;

/**
 * As much of a process as it takes to unwind some of its threads somewhere else. Bytes are in
 * Base64.
 *
 * @param nanos when it was taken, by the agent's clock
 * @param signal the fatal signal, for a crash; else 0
 * @param unknownInstruction whether it was a SIGILL at an instruction that is not meant as a trap
 * @param modules the programs and libraries that the threads' stacks point into
 */
public record ProcessDump(
    int pid,
    long nanos,
    int signal,
    boolean unknownInstruction,
    List<Module> modules,
    List<ThreadDump> threads) {
  /**
   * A loaded ELF file.
   *
   * @param head its first page, or all of it if it has no file, like the vDSO
   */
  public record Module(String path, long start, long end, String head) {}

  /**
   * A thread at one moment.
   *
   * @param registers in the order of the kernel's {@code user_regs_struct}
   * @param call the system call that it is in, or empty
   * @param descriptors those that the call waits for
   * @param blocked whether it sleeps in that call, rather than making it again and again
   */
  public record ThreadDump(
      int id,
      String name,
      List<Long> registers,
      long stackAddress,
      String stack,
      String call,
      List<Integer> descriptors,
      boolean blocked) {}

  /** The answer to a call that gives several. */
  public record Dumps(List<ProcessDump> processes) {}
}
