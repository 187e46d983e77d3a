package io.github.commskit.agent.internal.trace;

import io.github.commskit.agent.internal.proc.Mappings;
import io.github.commskit.agent.internal.proc.ProcFiles;
import io.github.commskit.wire.agent.Observation.Mapping;
import io.github.commskit.wire.agent.ProcessDump;
import java.util.Base64;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The programs and libraries that a process has loaded. */
final class LoadedCode {
  private static final int PAGE_BYTES = 4096;
  private static final int SIGILL = 4;

  /**
   * ud2, ud1 and ud0, which compilers emit on purpose, and the system call that raises a signal.
   */
  private static final Pattern TRAP = Pattern.compile("....(67)?0f(0b|b9|ff).*|0f05.*");

  private static final Pattern C_LIBRARY =
      Pattern.compile(".*/(libc[.-]|libpthread[.-]|ld-)[^/]*|\\[.*");

  private final int pid;
  private final int living;
  private final TreeMap<Long, Mapping> executable = new TreeMap<>();
  private final List<Mapping> all;

  LoadedCode(int pid) {
    this(pid, pid);
  }

  /** Reads through this thread, since the process's first one may have ended. */
  LoadedCode(Tracee thread) {
    this(thread.pid(), thread.id());
  }

  private LoadedCode(int pid, int living) {
    this.pid = pid;
    this.living = living;
    String maps = ProcFiles.readIfThere("/proc/" + living + "/maps");
    this.all = Mappings.parse(maps, permissions -> true);
    Mappings.parse(maps, permissions -> permissions.charAt(2) == 'x').stream()
        .filter(mapping -> mapping.path().startsWith("/") || mapping.path().equals("[vdso]"))
        .forEach(mapping -> executable.put(mapping.start(), mapping));
  }

  Optional<Mapping> at(long address) {
    Map.Entry<Long, Mapping> below = executable.floorEntry(address);
    return below != null && address < below.getValue().end()
        ? Optional.of(below.getValue())
        : Optional.empty();
  }

  /** Whether the stack points into code that is neither the C library's nor the host's. */
  boolean mayBeInTheStacksCode(StackCopy thread, List<String> hostPaths) {
    return referencedBy(thread)
        .map(Mapping::path)
        .anyMatch(
            path ->
                !C_LIBRARY.matcher(path).matches()
                    && hostPaths.stream().noneMatch(path::startsWith));
  }

  private Stream<Mapping> referencedBy(StackCopy thread) {
    return thread
        .words()
        .filter(word -> word > PAGE_BYTES)
        .mapToObj(this::at)
        .flatMap(Optional::stream)
        .distinct();
  }

  ProcessDump dump(int signal, List<StackCopy> threads, Predicate<StackCopy> blocked) {
    return new ProcessDump(
        pid,
        System.nanoTime(),
        signal,
        signal == SIGILL && threads.stream().noneMatch(this::isAtATrap),
        threads.stream()
            .flatMap(this::referencedBy)
            .distinct()
            .flatMap(code -> moduleOf(code).stream())
            .distinct()
            .toList(),
        threads.stream().map(thread -> thread.toDump(blocked.test(thread))).toList());
  }

  private boolean isAtATrap(StackCopy thread) {
    return TRAP.matcher(
            HexFormat.of()
                .formatHex(
                    ProcessMemory.read(living, thread.registers().instructionPointer() - 2, 5)))
        .matches();
  }

  /** A file's ranges lie together, and the first holds its header. */
  private Optional<ProcessDump.Module> moduleOf(Mapping code) {
    Optional<Mapping> first =
        all.stream()
            .filter(
                range ->
                    range.path().equals(code.path())
                        && range.offset() == 0
                        && Long.compareUnsigned(range.start(), code.start()) <= 0)
            .reduce((earlier, later) -> later);
    long end =
        all.stream()
            .dropWhile(range -> !range.equals(code))
            .takeWhile(
                range ->
                    range.equals(code)
                        || range.path().isEmpty()
                        || (range.path().equals(code.path()) && range.offset() > 0))
            .filter(range -> !range.path().isEmpty())
            .mapToLong(Mapping::end)
            .max()
            .orElse(code.end());
    return first.map(
        header -> {
          int length = code.inode() == 0 ? (int) (end - header.start()) : PAGE_BYTES;
          return new ProcessDump.Module(
              code.path(),
              header.start(),
              end,
              Base64.getEncoder()
                  .encodeToString(ProcessMemory.read(living, header.start(), length)));
        });
  }
}
