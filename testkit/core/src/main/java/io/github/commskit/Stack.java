package io.github.commskit;

import java.util.Optional;

/** The stack under test, as it describes itself for the scenario's transport. */
public interface Stack {
  String name();

  /** Empty if the program gives none. */
  String version();

  boolean offers(Capability capability);

  /** Whether {@code can=} has this word, which may be one that the kit does not know. */
  boolean declares(String word);

  /** The wire format's name, such as {@code nccl-2.27.3}. */
  Optional<String> wire();

  /** Whether the scenario's transport needs an RDMA device. */
  boolean usesRdma();

  /** Ends the scenario as {@code unsupported} unless the stack offers this. */
  void require(Capability capability);
}
