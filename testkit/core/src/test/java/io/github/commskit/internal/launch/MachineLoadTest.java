package io.github.commskit.internal.launch;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** On a host with four cores and 64 GiB, as the files of /proc and /sys describe it. */
class MachineLoadTest {
  private static final long GIB = 1L << 30;

  @TempDir private Path root;

  @BeforeEach
  void describeTheHost() throws IOException {
    write("proc/meminfo", "MemAvailable:   67108864 kB");
    write("proc/self/status", "Cpus_allowed_list:\t0-3");
    write("proc/self/cgroup", "0::/");
    passTicks(0);
  }

  private void write(String name, Object text) throws IOException {
    Files.createDirectories(root.resolve(name).getParent());
    Files.writeString(root.resolve(name), text + "\n");
  }

  /** Core 3 is idle, and the others are busy. */
  private void passTicks(int ticks) throws IOException {
    write(
        "proc/stat",
        "cpu0 # 0 0 0 0 0 0 0\ncpu1 # 0 0 0 0 0 0 0\ncpu2 # 0 0 0 0 0 0 0\ncpu3 0 0 0 # 0 0 0 0"
            .replace("#", String.valueOf(ticks)));
  }

  @ParameterizedTest
  @CsvSource({"0-3, 1", "'0,2-3', 1", "0-2, 0"})
  void onlyACoreThatTheRunMayUseIsSpare(String allowed, double spare) throws IOException {
    write("proc/self/status", "Cpus_allowed_list:\t" + allowed);
    write("sys/fs/cgroup/cpu.max", "max 100000");
    MachineLoad load = new MachineLoad(root, () -> 0);

    passTicks(100);

    assertThat(load.spareCores()).isCloseTo(spare, within(0.01));
  }

  @ParameterizedTest
  @CsvSource({
    "0::/, cpu.max, 200000 100000, cpu.stat, usage_usec 600000000",
    "0::/pod/main, pod/cpu.max, 50000 100000, pod/cpu.stat, usage_usec 600000000",
    "'3:cpu,cpuacct:/docker/1', cpu/cpu.cfs_quota_us, 200000, cpuacct/cpuacct.usage, 600000000000"
  })
  void anIdleHostIsOfNoUseOnceTheQuotaIsSpent(
      String group, String limitFile, String limit, String useFile, String use) throws IOException {
    write("proc/self/cgroup", group);
    write("sys/fs/cgroup/cpu/cpu.cfs_period_us", 100000);
    write("sys/fs/cgroup/" + limitFile, limit);
    MachineLoad load = new MachineLoad(root, () -> 0);

    passTicks(100);
    assertThat(load.spareCores()).isGreaterThan(0.4);

    passTicks(200);
    write("sys/fs/cgroup/" + useFile, use);
    assertThat(load.spareCores()).isNotPositive();
  }

  @ParameterizedTest
  @CsvSource({
    "0::/, memory.max, memory.stat, anon",
    "4:memory:/docker/1, memory/memory.limit_in_bytes, memory/memory.stat, total_rss"
  })
  void theRoomIsThatOfTheContainer(String group, String limitFile, String useFile, String key)
      throws IOException {
    write("proc/self/cgroup", group);
    write("sys/fs/cgroup/" + limitFile, 3 * GIB);
    write("sys/fs/cgroup/" + useFile, "file " + GIB + "\n" + key + " " + GIB);

    assertThat(new MachineLoad(root, () -> 0).room(40)).isEqualTo(new Scheduler.Room(8, 1));
  }

  @Test
  void twoLargeJobsFitUpTo64RanksForEachCore() throws IOException {
    write("proc/meminfo", "MemAvailable:   " + (4096 * GIB >> 10) + " kB");
    MachineLoad load = new MachineLoad(root, () -> 0);
    int cores = Runtime.getRuntime().availableProcessors();

    assertThat(load.room(20 * cores).ranks()).isEqualTo(40 * cores);
    assertThat(load.room(64 * cores).ranks()).isEqualTo(64 * cores);
  }
}
