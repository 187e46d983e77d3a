package io.github.commskit.internal.kubernetes;

import io.github.commskit.internal.Directories;
import io.github.commskit.internal.KitException;
import io.github.commskit.internal.Text;
import io.github.commskit.internal.runtime.JavaPrograms;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;
import java.util.UUID;
import java.util.spi.ToolProvider;

/** The least Java runtime that the agent and the built-in stacks run on, made once from the JDK. */
final class JavaRuntime {
  /** JNA needs the second. */
  private static final String MODULES = "java.base,java.logging";

  private JavaRuntime() {}

  static Path in(Path cache) {
    Path runtime =
        cache.resolve(
            "runtime-"
                + Integer.toHexString(
                    List.of(
                            JavaPrograms.javaHome().toString(),
                            System.getProperty("java.vm.version"),
                            MODULES)
                        .hashCode()));
    if (Files.isDirectory(runtime)) {
      return runtime;
    }
    Path draft = Directories.create(cache).resolve("." + UUID.randomUUID());
    StringWriter output = new StringWriter();
    try (PrintWriter writer = new PrintWriter(output)) {
      int status =
          ToolProvider.findFirst("jlink")
              .map(
                  jlink ->
                      jlink.run(
                          writer,
                          writer,
                          "--add-modules",
                          MODULES,
                          "--strip-java-debug-attributes",
                          "--no-header-files",
                          "--no-man-pages",
                          "--output",
                          draft.toString()))
              .orElse(1);
      if (status != 0) {
        throw new KitException(
            "pods get a Java runtime from jlink, which does not work in "
                + JavaPrograms.javaHome()
                + "; use a whole JDK"
                + Text.below(List.of(output.toString())));
      }
      Files.move(draft, runtime, StandardCopyOption.ATOMIC_MOVE);
    } catch (IOException e) {
      if (!Files.isDirectory(runtime)) {
        throw new KitException("cannot make " + runtime + ": " + e, e);
      }
    } finally {
      Directories.delete(draft);
    }
    return runtime;
  }
}
