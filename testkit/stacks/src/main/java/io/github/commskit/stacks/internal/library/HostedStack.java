package io.github.commskit.stacks.internal.library;

import io.github.commskit.rank.RankProgram;
import io.github.commskit.rank.RankStack;
import io.github.commskit.rank.StackFactory;
import java.io.IOException;
import java.lang.ref.Reference;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.Map;

/** A stack whose code is in a shared library that the user names. */
public abstract class HostedStack {
  /** Throws unless the library is of this stack's kind. None of its code has run yet. */
  protected abstract void requireExports(LibraryFile file) throws IOException;

  /** Answers {@code hello}, on the thread that makes all later calls. */
  protected abstract RankStack open(
      LibraryFile file, NativeHost host, Map<String, String> environment) throws IOException;

  /** Serves the rank protocol and ends the process. A bad library is the answer to hello. */
  public final void run(String library) throws IOException {
    LibraryFile file;
    NativeHost host;
    try {
      file = LibraryFile.inspect(Path.of(library));
      requireExports(file);
      host = NativeHost.prepareFor(file);
    } catch (IOException problem) {
      RankProgram.run(
          environment -> {
            throw problem;
          });
      return;
    }
    StackFactory factory =
        new StackFactory() {
          @Override
          public RankStack open(Map<String, String> environment) throws IOException {
            // Told this, the kit spares later ranks the restart, which doubles their start.
            return HostedStack.this
                .open(file, host, environment)
                .withDetail(
                    "preload", URLEncoder.encode(Preloads.current(), StandardCharsets.UTF_8));
          }
        };
    try {
      RankProgram.serve(factory, System.getenv(), host.input(), host.output());
      host.exit();
    } finally {
      // Native code holds pointers to callbacks that these two own.
      Reference.reachabilityFence(host);
      Reference.reachabilityFence(this);
    }
  }
}
