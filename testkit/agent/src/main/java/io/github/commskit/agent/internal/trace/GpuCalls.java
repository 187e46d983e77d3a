package io.github.commskit.agent.internal.trace;

import io.github.commskit.wire.agent.GpuObject;
import java.nio.charset.StandardCharsets;
import java.util.Optional;
import java.util.Set;

/** A simulated GPU makes each object from a memfd, and is out of memory if it gets none. */
final class GpuCalls implements CallFamily {
  private static final String ALLOCATION = "gpu-alloc";
  private static final int LONGEST_NAME = 64;

  @Override
  public Optional<Member> recognise(SystemCall call, Set<String> wanted) {
    if (call.number() != SystemCall.MEMFD_CREATE || !wanted.contains(ALLOCATION)) {
      return Optional.empty();
    }
    String text =
        new String(call.thread().read(call.argument(0), LONGEST_NAME), StandardCharsets.ISO_8859_1);
    return GpuObject.inFile(text.split("\0", -1)[0])
        .map(object -> new Member(ALLOCATION, object.word(), false));
  }
}
