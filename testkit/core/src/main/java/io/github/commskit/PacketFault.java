package io.github.commskit;

/** A fault that acts on packets. */
public interface PacketFault extends Fault {
  /**
   * How many packets it has acted on, by the kernel's count: the proof that it mattered. Some
   * faults count only part of them; see the method that returns the fault.
   */
  long packets();
}
