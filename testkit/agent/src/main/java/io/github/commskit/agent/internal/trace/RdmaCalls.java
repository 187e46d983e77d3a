package io.github.commskit.agent.internal.trace;

import java.util.Optional;
import java.util.Set;

/** The functions of libibverbs and librdmacm that go to the kernel. */
final class RdmaCalls implements CallFamily {
  /** ENETUNREACH and ETIMEDOUT, with which the look-up of a peer's address ends. */
  private static final Set<Integer> OF_A_PATH = Set.of(101, 110);

  @Override
  public Optional<Member> recognise(SystemCall call, Set<String> wanted) {
    if (wanted.stream().noneMatch(name -> name.startsWith("ibv_") || name.startsWith("rdma_"))) {
      return Optional.empty();
    }
    return RdmaCommand.of(call)
        .map(
            command ->
                new Member(
                    command.function(),
                    "",
                    false,
                    error -> !OF_A_PATH.contains(error) || command.setsAPath()));
  }
}
