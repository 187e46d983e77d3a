package io.github.commskit;

/** A fault that acts on packets. */
public interface PacketFault extends Fault {
  /**
   * How many packets it has acted on, by the kernel's count: the proof that it mattered. The method
   * that made it may name which of them count.
   */
  long packets();
}
