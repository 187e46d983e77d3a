package io.github.commskit.stacks.internal.nccl;

import io.github.commskit.rank.Capability;
import io.github.commskit.rank.RankStack;
import io.github.commskit.stacks.internal.bootstrap.ReferenceBootstrap;
import io.github.commskit.stacks.internal.library.CacheDirectory;
import io.github.commskit.stacks.internal.library.HostedStack;
import io.github.commskit.stacks.internal.library.Libc;
import io.github.commskit.stacks.internal.library.LibraryFile;
import io.github.commskit.stacks.internal.net.EventLoop;
import io.github.commskit.wire.nccl.WireProfile;
import java.io.IOException;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;

/** The {@code nccl} stack: whole ranks where the library allows it, else its root alone. */
public final class NcclStack extends HostedStack {
  private static final String SCOPE_VARIABLE = "COMMS_NCCL_SCOPE";

  @Override
  protected void requireExports(LibraryFile file) throws IOException {
    Nccl.requireExports(file);
  }

  @Override
  protected RankStack open(LibraryFile file, Libc libc, Map<String, String> environment)
      throws IOException {
    String scope = environment.getOrDefault(SCOPE_VARIABLE, "auto");
    if (!scope.equals("auto") && !scope.equals("root")) {
      throw new IOException(SCOPE_VARIABLE + " must be `auto` or `root`, not `" + scope + "`");
    }
    Nccl nccl = new Nccl(file, libc);
    if (scope.equals("root")) {
      return rootAlone(nccl, environment, SCOPE_VARIABLE + " is root");
    }
    Internals internals;
    try {
      Optional<Path> cache = CacheDirectory.of(environment);
      internals =
          cache.isPresent() ? new InternalsCache(cache.get()).get(file) : Internals.read(file);
    } catch (IOException e) {
      return rootAlone(nccl, environment, String.valueOf(e.getMessage()));
    }
    RankStack stack =
        described(nccl, "Every rank runs NCCL's own bootstrap code, on a stand-in communicator.")
            .withBootstrap(new WholeRank(nccl, new InternalCalls(nccl, internals), libc))
            .withCapabilities(
                Capability.MESSAGES, Capability.GROUPS, Capability.ADDRESS, Capability.ABORT);
    boolean ras =
        internals.has(Internals.Entry.RAS_FINISH)
            && environment.getOrDefault("NCCL_RAS_ENABLE", "1").equals("1");
    return ras ? stack.withCapabilities(Capability.RAS) : stack;
  }

  private static RankStack rootAlone(Nccl nccl, Map<String, String> environment, String reason)
      throws IOException {
    Optional<WireProfile> profile = WireProfile.ofVersionCode(nccl.versionCode());
    if (profile.isEmpty()) {
      return described(
          nccl,
          "Nothing can be tested: whole ranks cannot run, because "
              + reason
              + ", and the kit does not know this version's wire format.");
    }
    EventLoop loop = EventLoop.start();
    return described(
            nccl,
            "Only the root is NCCL's code, because " + reason + "; reference ranks check in at it.")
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
