package io.github.commskit.internal.slot;

import io.github.commskit.internal.KitException;
import io.github.commskit.internal.ReportFiles;
import io.github.commskit.internal.Text;
import io.github.commskit.internal.agent.AgentClient;
import io.github.commskit.internal.node.NodeFiles;
import io.github.commskit.internal.settings.Secrets;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.Consumer;

/** The directories in which one rank of one job may write. */
public final class RankDirectories implements AutoCloseable {
  private static final long MOST_KEPT_BYTES = 256L << 20;

  private final NodeFiles files;
  private final Path job;
  private final Path output;
  private final Secrets secrets;
  private boolean made;

  /** Nothing is made before {@link #describeIn}. The job's name is one that no other job has. */
  public RankDirectories(NodeFiles files, String jobName, int rank, Secrets secrets) {
    this.secrets = secrets;
    this.files = files;
    this.job = files.layout().scratch().resolve(jobName);
    this.output = job.resolve("rank-" + rank);
  }

  /** A place for the kit's own files, which is emptied with the others. */
  public Path ofTheJob() {
    return job;
  }

  /** Makes them, and puts them into a process's environment. */
  public void describeIn(Map<String, String> environment) {
    Path cache = files.layout().scratch().resolve("cache");
    Path shared = job.resolve("shared");
    if (!made) {
      files.makeDirectories(List.of(cache, shared, output));
      made = true;
    }
    environment.put("COMMS_CACHE_DIR", cache.toString());
    environment.put("COMMS_OUTPUT_DIR", output.toString());
    if (files.layout().scratchIsShared()) {
      environment.put("COMMS_SHARED_DIR", shared.toString());
    }
    // Coverage data would go beside the objects, where a rank cannot write.
    environment.putIfAbsent("GCOV_PREFIX", output.toString());
    environment.putIfAbsent("LLVM_PROFILE_FILE", output.resolve("%p.profraw").toString());
  }

  /**
   * Copies what the rank has written to its output directory, without secrets.
   *
   * @param reader gets each copy's path, and a file with its text as it was written
   * @param warnings is told of a file that is not kept whole
   */
  public void collect(Path target, BiConsumer<Path, Path> reader, Consumer<String> warnings) {
    long room = MOST_KEPT_BYTES;
    for (Map.Entry<String, Long> file :
        (made ? files.list(output) : Map.<String, Long>of()).entrySet()) {
      try {
        Path copy = target.resolve(secrets.hide(file.getKey()));
        keep(
            output.resolve(file.getKey()),
            Math.min(room, file.getValue()),
            copy,
            raw -> reader.accept(copy, raw));
      } catch (AgentClient.Refusal e) {
        warnings.accept("its file " + file.getKey() + " could not be read: " + e.getMessage());
      }
      room -= file.getValue();
      if (room < 0) {
        warnings.accept(
            "only " + Text.bytes(MOST_KEPT_BYTES) + " of its output directory are kept");
        break;
      }
    }
  }

  /**
   * The file passes through a private one, so that a killed run leaves no secret in its reports.
   */
  private void keep(Path file, long mostBytes, Path target, Consumer<Path> reader) {
    if (secrets.isEmpty()) {
      files.copy(file, mostBytes, ReportFiles.claim(target));
      reader.accept(target);
      return;
    }
    try {
      Path raw = Files.createTempFile("comms-", ".output");
      try {
        files.copy(file, mostBytes, raw);
        reader.accept(raw);
        try (InputStream in = Files.newInputStream(raw);
            OutputStream out = ReportFiles.open(target)) {
          secrets.copy(in, out);
        }
      } finally {
        Files.delete(raw);
      }
    } catch (IOException e) {
      throw new KitException("cannot write " + target + ": " + e.getMessage(), e);
    }
  }

  /** Call it when all of the job's ranks are dead, since some directories are common to them. */
  @Override
  public void close() {
    if (made) {
      files.clear(job);
    }
  }
}
