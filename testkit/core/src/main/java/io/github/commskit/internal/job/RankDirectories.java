package io.github.commskit.internal.job;

import io.github.commskit.internal.Text;
import io.github.commskit.internal.agent.AgentClient;
import io.github.commskit.internal.node.NodeFiles;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/** The directories in which one rank of one job may write. */
public final class RankDirectories implements AutoCloseable {
  private static final long MOST_KEPT_BYTES = 256L << 20;

  private final NodeFiles files;
  private final Path job;
  private final Path output;
  private boolean made;

  /** Nothing is made before {@link #describeIn}. The job's name is one that no other job has. */
  public RankDirectories(NodeFiles files, String jobName, int rank) {
    this.files = files;
    this.job = files.layout().scratch().resolve(jobName);
    this.output = job.resolve("rank-" + rank);
  }

  /** A place for the kit's own files, which is emptied with the others. */
  Path ofTheJob() {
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
   * Copies what the rank has written to its output directory.
   *
   * @param warnings is told of a file that is not kept whole
   */
  List<Path> collect(Path target, Consumer<String> warnings) {
    List<Path> copies = new ArrayList<>();
    long room = MOST_KEPT_BYTES;
    for (Map.Entry<String, Long> file :
        (made ? files.list(output) : Map.<String, Long>of()).entrySet()) {
      try {
        files.copy(
            output.resolve(file.getKey()),
            Math.min(room, file.getValue()),
            target.resolve(file.getKey()));
        copies.add(target.resolve(file.getKey()));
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
    return copies;
  }

  /** Call it when all of the job's ranks are dead, since some directories are common to them. */
  @Override
  public void close() {
    if (made) {
      files.clear(job);
    }
  }
}
