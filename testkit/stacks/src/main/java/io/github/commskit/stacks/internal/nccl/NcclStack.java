package io.github.commskit.stacks.internal.nccl;

import io.github.commskit.rank.Capability;
import io.github.commskit.rank.RankStack;
import io.github.commskit.stacks.internal.bootstrap.ReferenceBootstrap;
import io.github.commskit.stacks.internal.library.HostedStack;
import io.github.commskit.stacks.internal.library.LibraryFile;
import io.github.commskit.stacks.internal.library.NativeHost;
import io.github.commskit.stacks.internal.net.EventLoop;
import io.github.commskit.wire.nccl.WireProfile;
import java.io.IOException;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * The {@code nccl} stack. A process runs one transport if {@code COMMS_TRANSPORT} is set, and else
 * bootstrap: whole ranks where the library allows it, or its root alone.
 */
public final class NcclStack extends HostedStack {
  private static final String SCOPE_VARIABLE = "COMMS_NCCL_SCOPE";

  @Override
  protected void requireExports(LibraryFile file) throws IOException {
    Nccl.requireExports(file);
  }

  @Override
  protected RankStack open(LibraryFile file, NativeHost host, Map<String, String> environment)
      throws IOException {
    String scope = environment.getOrDefault(SCOPE_VARIABLE, "auto");
    if (!List.of("auto", "bootstrap", "root").contains(scope)) {
      throw new IOException(
          SCOPE_VARIABLE + " must be `auto`, `bootstrap` or `root`, not `" + scope + "`");
    }
    Nccl nccl = new Nccl(file, host);
    BuiltInTransports transports = null;
    String remark = "";
    if (scope.equals("auto")) {
      try {
        transports = BuiltInTransports.of(file, environment);
        remark = " " + transports.description();
      } catch (IOException e) {
        remark = " NCCL's transports do not run, because " + e.getMessage() + ".";
      }
    }
    String transport = environment.get("COMMS_TRANSPORT");
    if (transports != null && transport != null) {
      host.dieOfSigpipe();
      return transports.addTo(described(nccl, remark.strip()), transport, nccl, host);
    }
    RankStack stack =
        scope.equals("root")
            ? rootAlone(nccl, environment, SCOPE_VARIABLE + " is root", remark)
            : bootstrap(nccl, file, host, environment, remark);
    return transports == null ? stack : transports.listIn(stack);
  }

  private static RankStack bootstrap(
      Nccl nccl, LibraryFile file, NativeHost host, Map<String, String> environment, String remark)
      throws IOException {
    Internals internals;
    try {
      internals = Internals.of(file, environment);
    } catch (IOException e) {
      return rootAlone(nccl, environment, String.valueOf(e.getMessage()), remark);
    }
    host.dieOfSigpipe();
    RankStack stack =
        described(
                nccl,
                "Every rank runs NCCL's own bootstrap code, on a stand-in communicator." + remark)
            .withBootstrap(new WholeRank(nccl, new InternalCalls(nccl, internals), host.libc()))
            .withCapabilities(
                Capability.MESSAGES, Capability.GROUPS, Capability.ADDRESS, Capability.ABORT);
    boolean ras =
        internals.has(Internals.Entry.RAS_FINISH)
            && environment.getOrDefault("NCCL_RAS_ENABLE", "1").equals("1");
    return ras ? stack.withCapabilities(Capability.RAS) : stack;
  }

  private static RankStack rootAlone(
      Nccl nccl, Map<String, String> environment, String reason, String remark) throws IOException {
    Optional<WireProfile> profile = WireProfile.ofVersionCode(nccl.versionCode());
    if (profile.isEmpty()) {
      return described(
          nccl,
          "Bootstrap cannot be tested: whole ranks cannot run, because "
              + reason
              + ", and the kit does not know this version's wire format."
              + remark);
    }
    EventLoop loop = EventLoop.start();
    return described(
            nccl,
            "Only the root is NCCL's code, because "
                + reason
                + "; reference ranks check in at it."
                + remark)
        .withBootstrap(new RootOnly(nccl, new ReferenceBootstrap(loop, profile.get(), environment)))
        .withCapabilities(Capability.ROOT, Capability.DEADLINE, Capability.ABORT)
        .withShutdown(loop);
  }

  private static RankStack described(Nccl nccl, String note) {
    RankStack stack =
        RankStack.named("nccl")
            .withVersion(nccl.version())
            .withDetail("note", URLEncoder.encode(note, StandardCharsets.UTF_8));
    Optional<WireProfile> profile = WireProfile.ofVersionCode(nccl.versionCode());
    return profile.isPresent() ? stack.withWire(profile.get().name()) : stack;
  }
}
