package io.github.commskit.wire.agent;

import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A call to the agent. A {@code process} is the kit's number for a program that it spawned, and
 * covers that program's descendants. An {@code anchor} is the pid of a process whose namespaces the
 * call works in, or 0 for the agent's own.
 */
public sealed interface Command<R> {
  Class<R> resultType();

  /** Finds the pid of the process that has this {@code NAME=value} in its environment. */
  record Locate(String variable) implements Command<Integer> {
    @Override
    public Class<Integer> resultType() {
      return Integer.class;
    }
  }

  /** Starts a program and gives its pid. With a user, it runs as that user and unprivileged. */
  record Spawn(
      int process,
      int anchor,
      List<String> arguments,
      Map<String, String> environment,
      String directory,
      @Nullable User user)
      implements Command<Integer> {
    @Override
    public Class<Integer> resultType() {
      return Integer.class;
    }
  }

  /** Runs a tool to its end, with the agent's files and privileges, on the anchor's network. */
  record RunTool(int anchor, List<String> arguments, String input) implements Command<ToolResult> {
    @Override
    public Class<ToolResult> resultType() {
      return ToolResult.class;
    }
  }

  /** Gives the number of processes that got the signal. */
  record Signal(int process, int signal) implements Command<Integer> {
    @Override
    public Class<Integer> resultType() {
      return Integer.class;
    }
  }

  /** Returns once the processes are gone, with their number. */
  record Kill(int process) implements Command<Integer> {
    @Override
    public Class<Integer> resultType() {
      return Integer.class;
    }
  }

  /** Without {@code withSockets} no descriptor has a socket's state, which is slow to read. */
  record Observe(int process, boolean withSockets, boolean withThreads)
      implements Command<Observation> {
    @Override
    public Class<Observation> resultType() {
      return Observation.class;
    }
  }

  /** A quick look at several programs, to tell whether they have come to rest. */
  record TakePulse(List<Integer> processes) implements Command<Pulse> {
    @Override
    public Class<Pulse> resultType() {
      return Pulse.class;
    }
  }

  /**
   * Signs of activity.
   *
   * @param busy whether any thread runs or is about to
   * @param descriptors a hash of what is open
   */
  record Pulse(boolean busy, int descriptors) {}

  /** Much cheaper than observing. */
  record CountDescriptors(int process) implements Command<Integer> {
    @Override
    public Class<Integer> resultType() {
      return Integer.class;
    }
  }

  /** Sets a soft descriptor limit, and gives the one that was in force. */
  record LimitDescriptors(int pid, long limit, @Nullable User owner) implements Command<Long> {
    @Override
    public Class<Long> resultType() {
      return Long.class;
    }
  }

  /** Sets a {@code net.*} sysctl, and gives the value that it had. */
  record SetSysctl(int anchor, String name, String value) implements Command<String> {
    @Override
    public Class<String> resultType() {
      return String.class;
    }
  }

  /** Gives the text of a file in the anchor's {@code /proc/PID/net}. */
  record ReadNetFile(int anchor, String name) implements Command<String> {
    @Override
    public Class<String> resultType() {
      return String.class;
    }
  }

  /** Connects, writes, and then does as {@code ending} says. Gives the connection's own end. */
  record Dial(
      int connection, int anchor, Endpoint target, String hex, Ending ending, int timeoutMillis)
      implements Command<Endpoint> {
    @Override
    public Class<Endpoint> resultType() {
      return Endpoint.class;
    }
  }

  /** Writes to a connection that stayed, and reads what has come on it, without waiting. */
  record Converse(int connection, String hex) implements Command<Heard> {
    @Override
    public Class<Heard> resultType() {
      return Heard.class;
    }
  }

  /** {@code ended} says that the other side has closed or reset the connection. */
  record Heard(String hex, boolean ended) {}

  /**
   * Has simulated ranks, from {@code firstRank} to the job's last, check in at a root. Returns when
   * all have their answer, at the first trouble, or at the timeout.
   */
  record SendCrowd(
      int anchor,
      Endpoint root,
      String wire,
      long cookie,
      int firstRank,
      int size,
      int timeoutMillis)
      implements Command<CrowdResult> {
    @Override
    public Class<CrowdResult> resultType() {
      return CrowdResult.class;
    }
  }

  /**
   * How a crowd fared.
   *
   * @param trouble what the root did wrong, or empty
   * @param nanos from the first check-in to the end
   */
  record CrowdResult(List<CrowdMember> members, String trouble, long nanos) {}

  /** The successor is the address that the root gave, or empty. */
  record CrowdMember(String ringAddress, String successor) {}

  /** Closes a connection that stayed; gives whether there was one. */
  record HangUp(int connection) implements Command<Boolean> {
    @Override
    public Class<Boolean> resultType() {
      return Boolean.class;
    }
  }

  /** Kills every process and closes every connection; gives the number of processes. */
  record Reset() implements Command<Integer> {
    @Override
    public Class<Integer> resultType() {
      return Integer.class;
    }
  }

  enum Ending {
    CLOSE,
    RESET,
    STAY
  }

  record User(int uid, int gid, List<Integer> groups) {}

  record ToolResult(int status, String output) {}
}
