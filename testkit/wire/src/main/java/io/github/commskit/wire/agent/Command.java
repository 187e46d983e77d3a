package io.github.commskit.wire.agent;

import java.lang.reflect.ParameterizedType;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A call to the agent. A {@code process} is the kit's number for a program that it spawned, and
 * covers that program's descendants. An {@code anchor} is the pid of a process whose namespaces the
 * call works in, or 0 for the agent's own.
 */
public sealed interface Command<R> {
  /** The type that the command names as its {@code R}. */
  @SuppressWarnings("unchecked")
  default Class<R> resultType() {
    ParameterizedType declared = (ParameterizedType) getClass().getGenericInterfaces()[0];
    return (Class<R>) declared.getActualTypeArguments()[0];
  }

  /** Does nothing: its answer shows that the agent runs. */
  record Ping() implements Command<Boolean> {}

  /** Finds the pid of the process that has this {@code NAME=value} in its environment. */
  record Locate(String variable) implements Command<Integer> {}

  /**
   * Starts a program and gives its pid. With a user, it runs as that user and unprivileged.
   *
   * @param memoryLimit the bytes of memory at which the program is killed
   * @param extraDescriptors how many descriptors it inherits beyond its three streams
   * @param traceCrashes whether it is traced from its start, for its stack at a fatal signal or an
   *     exit
   * @param plain whether it is a plain program, and no stand-in for a host with signal handlers. It
   *     waits for the end of its input before it runs, where there is a shell
   * @param hostPaths the directories of code that only hosts the stack, such as a JVM
   */
  record Spawn(
      int process,
      int anchor,
      List<String> arguments,
      Map<String, String> environment,
      String directory,
      @Nullable User user,
      long memoryLimit,
      int extraDescriptors,
      boolean traceCrashes,
      boolean plain,
      List<String> hostPaths)
      implements Command<Integer> {
    /** The refusal where the machine does not allow the extra descriptors. */
    public static final String LOW_LIMIT =
        "the descriptor limit leaves no room for inherited descriptors; raise `ulimit -Hn`";
  }

  /** Runs a tool to its end, with the agent's files and privileges, on the anchor's network. */
  record RunTool(int anchor, List<String> arguments, String input) implements Command<ToolResult> {}

  /** Gives the number of processes that got the signal. */
  record Signal(int process, int signal) implements Command<Integer> {}

  /** Returns once the processes are gone, with their number. */
  record Kill(int process) implements Command<Integer> {}

  /** Kills the anchor's processes that cannot be traced back to a program; gives their number. */
  record KillOrphans(int anchor) implements Command<Integer> {}

  /** Reads only the parts that are asked for, because each has its cost. */
  record Observe(int process, Set<Observation.Part> parts) implements Command<Observation> {}

  /**
   * A quick look at a program, to tell whether it has come to rest. An earlier one makes it quicker
   * still.
   */
  record CheckActivity(int process, @Nullable Activity earlier) implements Command<Activity> {}

  /**
   * Signs of activity.
   *
   * @param awaitsInput whether the agent has yet to write something to the program
   * @param running the CPU ticks of each thread that runs or is about to, by its id
   * @param descriptors a hash of what is open
   */
  record Activity(
      boolean awaitsInput,
      Map<Integer, Long> running,
      int descriptors,
      long pageFaults,
      long cpuTicks,
      long cpuNanos) {
    public boolean busy() {
      return awaitsInput || !running.isEmpty();
    }
  }

  /**
   * Gives how long the most delayed thread of any process has waited for a core, in nanoseconds.
   */
  record ReadRunDelay(int pid) implements Command<Long> {}

  /**
   * Gives these threads the lowest priority, and all others of the program their usual one. Does
   * nothing, and gives false, where a priority could not be raised again.
   */
  record LowerPriority(int process, Set<Integer> threads) implements Command<Boolean> {}

  /** Gives the threads that have died of a signal, each as it was at its fault. */
  record DumpCrashes(int process) implements Command<ProcessDump.Dumps> {}

  /**
   * Gives the threads that have ended their processes with this status, the likeliest cause first.
   */
  record DumpExits(int process, int status) implements Command<ProcessDump.Dumps> {}

  /**
   * Gives the threads that may be in the stack's code, each where it waits or polls.
   *
   * @param gapMillis for so long a thread may wait for the next step of its request, or 0
   */
  record DumpThreads(int process, int gapMillis, int limitMillis)
      implements Command<ProcessDump.Dumps> {}

  /** From now on, keeps the stack that makes each descriptor, thread and shared mapping. */
  record RecordOrigins(int process, int hook) implements Command<Boolean> {}

  /** Gives the stack that made a thing, such as "fd 7", if it was recorded. */
  record DumpOrigin(int process, int hook, int pid, String thing)
      implements Command<ProcessDump.Dumps> {}

  /** Acts on the program's system calls, from when this returns. */
  record InterceptCalls(int process, int hook, CallRule rule) implements Command<Boolean> {}

  record ReadInterception(int process, int hook, CallRule.Detail detail)
      implements Command<CallRule.Outcome> {}

  /** Ends an interception, or the recording of origins. What it has kept can still be read. */
  record RemoveHook(int process, int hook) implements Command<Boolean> {}

  /** Stops tracing the program for good, so that a debugger can attach. */
  record Detach(int process) implements Command<Boolean> {}

  /** The resource limits that can be set. */
  enum Limit {
    DESCRIPTORS,
    LOCKED_BYTES
  }

  /** Sets a soft limit, up to the hard one, and gives the one that was in force. */
  record SetLimit(int pid, Limit limit, long value, @Nullable User owner)
      implements Command<Long> {}

  /** Sets a {@code net.*} sysctl. A wrong name or value is no refusal, and shows in the result. */
  record SetSysctl(int anchor, String name, String value) implements Command<SysctlChange> {}

  /**
   * A sysctl's values, with one space between numbers.
   *
   * @param before null if there is none of that name
   * @param known then the names of those that there are; else empty
   */
  record SysctlChange(@Nullable String before, String now, List<String> known) {}

  /** Gives the text of a file in the anchor's {@code /proc/PID/net}. */
  record ReadNetFile(int anchor, String name) implements Command<String> {}

  /** Makes directories that belong to the user. */
  record MakeDirectories(int anchor, List<String> paths, @Nullable User owner)
      implements Command<Boolean> {}

  /** Deletes what is in a directory, but for mounts and the paths to keep. */
  record ClearDirectory(int anchor, String path, List<String> keep) implements Command<Boolean> {}

  /** Lists the regular files below a directory. */
  record ListFiles(int anchor, String path) implements Command<FileList> {}

  /** Each file's size, by its path below the directory. */
  record FileList(Map<String, Long> sizes) {}

  /** Gives a piece of a file in Base64; it is empty at the file's end. */
  record ReadFile(int anchor, String path, long offset, int mostBytes) implements Command<String> {}

  /** Opens a TCP listener that accepts nobody, until it is hung up. Gives its address. */
  record Listen(int connection, int anchor, String host) implements Command<Endpoint> {}

  /** Holds a copy of each of a program's sockets until it is hung up. Gives their number. */
  record CopySockets(int connection, int process) implements Command<Integer> {}

  /** Puts this text into a file, and gives the text that it had. */
  record ReplaceFile(int anchor, String path, String text) implements Command<String> {}

  /** Connects, writes, and then does as {@code ending} says. Gives the connection's own end. */
  record Dial(
      int connection, int anchor, Endpoint target, String hex, Ending ending, int timeoutMillis)
      implements Command<Endpoint> {}

  /**
   * Like {@link Dial}, through RDMA CM. The bytes are its private data. Gives whether it was
   * accepted.
   */
  record DialRdma(int connection, Endpoint target, String hex, Ending ending, int timeoutMillis)
      implements Command<Boolean> {}

  /** Writes to a connection that stayed, and reads what has come on it, without waiting. */
  record Converse(int connection, String hex) implements Command<Received> {}

  /** {@code ended} says that the other side has closed or reset the connection. */
  record Received(String hex, boolean ended) {}

  /**
   * Has simulated ranks, from {@code firstRank} to the job's last, check in at a root. Returns when
   * all have their answer, at the first error, at the timeout, or when {@code connection} is hung
   * up.
   */
  record SendCrowd(
      int connection,
      int anchor,
      Endpoint root,
      String wire,
      long cookie,
      int firstRank,
      int size,
      int timeoutMillis)
      implements Command<CrowdResult> {}

  /**
   * The outcome of a crowd's check-in.
   *
   * @param error what the root did wrong, or empty
   * @param nanos from the first check-in to the end
   */
  record CrowdResult(List<CrowdMember> members, String error, long nanos) {}

  /** The successor is the address that the root gave, or empty. */
  record CrowdMember(String ringAddress, String successor) {}

  /**
   * Closes a connection that stayed, a listener, or copies of sockets; gives whether there was one.
   */
  record HangUp(int connection, boolean reset) implements Command<Boolean> {}

  enum Ending {
    CLOSE,
    RESET,
    STAY
  }

  record User(int uid, int gid, List<Integer> groups) {}

  record ToolResult(int status, String output) {}
}
