package io.github.commskit.internal.launch;

import io.github.commskit.internal.KitException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.OptionalDouble;
import java.util.Set;
import java.util.function.LongSupplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** Reads how much is free of the cores and the memory that this run may use. */
final class MachineLoad {
  private static final long BYTES_PER_RANK = 256L << 20;
  private static final long BYTES_PER_GUEST = 1280L << 20;
  private static final int RANKS_PER_CORE = 24;
  private static final int MOST_RANKS_PER_CORE = 64;
  private static final int GUESTS_PER_CORE = 5;

  private final Path root;
  private final LongSupplier givenWayTicks;
  private final Quota quota;
  private final Set<String> allowedCores;
  private final long startNanos = System.nanoTime();
  private Reading last;

  private record Reading(long freeTicks, long allTicks, long nanos, OptionalDouble unusedQuota) {}

  /** {@code root} is where {@code /proc} and {@code /sys} are. */
  MachineLoad(Path root, LongSupplier givenWayTicks) {
    this.root = root;
    this.givenWayTicks = givenWayTicks;
    this.quota = new Quota(root);
    this.allowedCores = allowedCores();
    this.last = takeReading();
  }

  /** By their names in {@code /proc/stat}. */
  private Set<String> allowedCores() {
    Matcher list = Pattern.compile("Cpus_allowed_list:\\s*(\\S+)").matcher(read("self/status"));
    return list.find()
        ? Stream.of(list.group(1).split(","))
            .map(range -> range.split("-"))
            .flatMap(
                ends ->
                    IntStream.rangeClosed(
                            Integer.parseInt(ends[0]), Integer.parseInt(ends[ends.length - 1]))
                        .boxed())
            .map(core -> "cpu" + core)
            .collect(Collectors.toSet())
        : Set.of("cpu");
  }

  /** How many ranks and guests fit. Even a large job mostly waits, so the cores may hold two. */
  Scheduler.Room room(int ranksOfAJob) {
    // The JVM knows the quota of cores.
    long cores = Runtime.getRuntime().availableProcessors();
    Matcher available = Pattern.compile("MemAvailable: +(\\d+) kB").matcher(read("meminfo"));
    long bytes =
        Math.min(
            available.find() ? Long.parseLong(available.group(1)) << 10 : 0, quota.freeBytes());
    long twoJobs = Math.min(2L * ranksOfAJob, MOST_RANKS_PER_CORE * cores);
    return new Scheduler.Room(
        (int) Math.min(Math.max(RANKS_PER_CORE * cores, twoJobs), bytes / BYTES_PER_RANK),
        (int) Math.min(GUESTS_PER_CORE * cores, bytes / BYTES_PER_GUEST));
  }

  /**
   * Since the last call. Ranks that only poll run at a low priority, and count as idle. They use up
   * a quota all the same.
   */
  double spareCores() {
    Reading before = last;
    last = takeReading();
    long all = last.allTicks() - before.allTicks();
    double unused =
        last.unusedQuota().orElse(Double.POSITIVE_INFINITY) - before.unusedQuota().orElse(0);
    return all > 0
        ? Math.min(
            (double) (last.freeTicks() - before.freeTicks()) / all * allowedCores.size(),
            unused / (last.nanos() - before.nanos()))
        : 0;
  }

  /** A wait for the disk is not free. */
  private Reading takeReading() {
    // The kernel tells low priorities apart only in user time.
    long free = givenWayTicks.getAsLong();
    long all = 0;
    for (String[] words : read("stat").lines().map(line -> line.split(" +", 10)).toList()) {
      if (allowedCores.contains(words[0])) {
        long[] fields = Stream.of(words).skip(1).limit(8).mapToLong(Long::parseLong).toArray();
        free += fields[1] + fields[3];
        all += LongStream.of(fields).sum();
      }
    }
    long nanos = System.nanoTime() - startNanos;
    return new Reading(free, all, nanos, quota.unusedNanos(nanos));
  }

  private String read(String name) {
    try {
      return Files.readString(root.resolve("proc").resolve(name));
    } catch (IOException e) {
      throw new KitException("cannot read /proc/" + name + ": " + e, e);
    }
  }
}
