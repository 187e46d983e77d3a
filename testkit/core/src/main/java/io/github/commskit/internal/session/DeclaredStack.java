package io.github.commskit.internal.session;

import io.github.commskit.Capability;
import io.github.commskit.Stack;
import io.github.commskit.Unsupported;
import io.github.commskit.internal.Text;
import io.github.commskit.wire.nccl.WireProfile;
import java.util.Optional;

/** A greeting, read for one transport or for none. */
public record DeclaredStack(HelloReply greeting, Optional<String> transport) implements Stack {
  @Override
  public String name() {
    return greeting.name();
  }

  @Override
  public String version() {
    return greeting.version();
  }

  @Override
  public boolean offers(Capability capability) {
    return switch (capability) {
      case ROOT -> declares("root") || declares("bootstrap");
      case WIRE -> wire().flatMap(WireProfile::parse).isPresent();
      // Stand-in ranks can be timed out and aborted, which lets a scenario about the root end.
      case DEADLINE, ABORT, ADDRESS -> declares(Text.word(capability));
      default -> declares(Text.word(capability)) && !declares("root");
    };
  }

  @Override
  public boolean declares(String word) {
    return greeting.can().contains(word);
  }

  @Override
  public Optional<String> wire() {
    return greeting.wire();
  }

  @Override
  public boolean usesRdma() {
    return transport.filter(greeting.needsRdma()::contains).isPresent();
  }

  @Override
  public void require(Capability capability) {
    if (offers(capability)) {
      return;
    }
    if (capability == Capability.WIRE) {
      throw new Unsupported(
          wire()
              .map(name -> "the kit does not know the wire format " + name)
              .orElse("the stack names no wire format"));
    }
    throw new Unsupported(
        declares("root")
            ? "only the root is the stack's own code"
            : "the stack does not declare `"
                + Text.word(capability == Capability.ROOT ? Capability.BOOTSTRAP : capability)
                + "`");
  }
}
