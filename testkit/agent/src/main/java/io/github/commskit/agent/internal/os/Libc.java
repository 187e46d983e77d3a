package io.github.commskit.agent.internal.os;

import com.sun.jna.LastErrorException;
import com.sun.jna.Native;
import com.sun.jna.Platform;
import com.sun.jna.Pointer;
import org.jspecify.annotations.Nullable;

/** The C library. Functions that declare {@link LastErrorException} report errno through it. */
public final class Libc {
  public static final int SIGKILL = 9;
  public static final int ESRCH = 3;
  public static final int EINTR = 4;
  public static final int O_CLOEXEC = 0x80000;
  private static final int PIDFD_OPEN = 434;
  private static final int PIDFD_GETFD = 438;

  static {
    Native.register(Libc.class, Platform.C_LIBRARY_NAME);
  }

  private Libc() {}

  public static native int getpid();

  private static native int clock_gettime(int clock, long[] time);

  /** The CPU time of all threads of a process, in nanoseconds; 0 if it has gone. */
  public static long cpuNanos(int pid) {
    long[] time = new long[2];
    // As clock_getcpuclockid makes the number.
    return clock_gettime(~pid << 3 | 2, time) == 0 ? time[0] * 1_000_000_000 + time[1] : 0;
  }

  public static native int kill(int pid, int signal);

  public static native int close(int descriptor);

  public static native int setsid();

  public static native int getpagesize();

  public static native int getpriority(int which, int who);

  public static native int setpriority(int which, int who, int niceness);

  public static native long getxattr(String path, String name, byte[] value, long size);

  public static native int socket(int family, int type, int protocol) throws LastErrorException;

  public static native long send(int socket, byte[] bytes, long count, int flags)
      throws LastErrorException;

  public static native long recv(int socket, Pointer buffer, long count, int flags)
      throws LastErrorException;

  public static native int getsockopt(int socket, int level, int name, long[] value, int[] size);

  /** A descriptor of the agent's for what another process has open. */
  public static int copyDescriptor(int pid, int descriptor) throws LastErrorException {
    int process = (int) syscall(PIDFD_OPEN, pid, 0, 0);
    try {
      return (int) syscall(PIDFD_GETFD, process, descriptor, 0);
    } finally {
      close(process);
    }
  }

  static native int open(String path, int flags) throws LastErrorException;

  static native int pipe2(int[] ends, int flags) throws LastErrorException;

  static native long read(int descriptor, Pointer buffer, long count) throws LastErrorException;

  static native long write(int descriptor, byte[] buffer, long count) throws LastErrorException;

  public static native int waitpid(int pid, int[] status, int options);

  public static native long ptrace(long request, long thread, long address, long data);

  public static native long process_vm_readv(
      int pid, long[] local, long locals, long[] remote, long remotes, long flags);

  public static native long process_vm_writev(
      int pid, long[] local, long locals, long[] remote, long remotes, long flags);

  public static native int sigaction(int signal, Pointer action, @Nullable Pointer previous);

  public static native long pthread_self();

  public static native int pthread_kill(long thread, int signal);

  static native int setns(int descriptor, int type) throws LastErrorException;

  static native int unshare(int flags) throws LastErrorException;

  static native int umount2(String target, int flags);

  static native int prctl(int option, long second, long third, long fourth, long fifth);

  static native int prlimit(
      int pid, int resource, long @Nullable [] wanted, long @Nullable [] previous)
      throws LastErrorException;

  static native int capset(int[] header, int[] data) throws LastErrorException;

  public static native long syscall(long number, long first, long second, long third)
      throws LastErrorException;

  public static native String strerror(int error);

  static native int sigemptyset(Pointer set);

  static native int sigfillset(Pointer set);

  static native int posix_spawn(
      int[] pid,
      String path,
      Pointer actions,
      Pointer attributes,
      Pointer arguments,
      Pointer environment);

  static native int posix_spawn_file_actions_init(Pointer actions);

  static native int posix_spawn_file_actions_destroy(Pointer actions);

  static native int posix_spawn_file_actions_adddup2(Pointer actions, int from, int to);

  static native int posix_spawn_file_actions_addopen(
      Pointer actions, int descriptor, String path, int flags, int mode);

  static native int posix_spawn_file_actions_addclose(Pointer actions, int descriptor);

  static native int posix_spawn_file_actions_addchdir_np(Pointer actions, String directory);

  static native int posix_spawnattr_init(Pointer attributes);

  static native int posix_spawnattr_setflags(Pointer attributes, short flags);

  static native int posix_spawnattr_setsigmask(Pointer attributes, Pointer set);

  static native int posix_spawnattr_setsigdefault(Pointer attributes, Pointer set);
}
