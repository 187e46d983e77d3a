package io.github.commskit;

/** A lowered descriptor limit. */
public interface DescriptorLimit extends Fault {
  /** False if the stack has changed the limit itself, as NCCL's root does. */
  boolean holds();
}
