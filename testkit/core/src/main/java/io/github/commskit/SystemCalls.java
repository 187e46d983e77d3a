package io.github.commskit;

/**
 * Some of the system calls that a rank makes on its TCP and UDP sockets, and the faults for them.
 * They work on any program, with no rebuild. A fault is in force when its method returns, and ends
 * with the process. Where the kernel does not allow tracing, the scenario is {@code skipped}.
 * Immutable.
 *
 * <p>The calls are {@code socket}, {@code setsockopt}, {@code bind}, {@code listen}, {@code
 * getsockname}, {@code getpeername}, {@code connect}, {@code accept}, {@code send}, {@code recv},
 * {@code poll}, {@code select} and {@code epoll_wait}. Each name covers its variants: {@code recv}
 * is also {@code read}, {@code readv}, {@code recvfrom}, {@code recvmsg}, {@code recvmmsg} and a
 * {@code splice} from a socket.
 *
 * <p>Others are chosen only by name. {@code verbs} stands for the functions of libibverbs and
 * librdmacm that can fail in the kernel, such as {@code ibv_reg_mr} and {@code rdma_connect}, and
 * {@code sockets} for those above. {@code gpu-alloc} is each allocation of a simulated GPU, which
 * fails as out of memory. In place of a socket it has {@code device-memory}, {@code pinned-memory},
 * {@code stream} or {@code event}.
 */
public interface SystemCalls {
  /** Only those on one socket, as {@link SystemCallFault.Site#socket} names it. */
  SystemCalls on(String socket);

  /**
   * Only this one of them, counted from 1. A stack may poll with {@code accept}, {@code send},
   * {@code recv} and the waits, so those count only when they got somewhere.
   */
  SystemCalls nth(int number);

  /**
   * Only those on TCP sockets, from when they have met so many different ones. A connect or a name
   * look-up that is tried again does not move that moment.
   */
  default SystemCalls fromSocket(int number) {
    throw new UnsupportedOperationException("only the kit's own ranks can be traced");
  }

  /**
   * Changes nothing, and lists the calls in {@link SystemCallFault#sites}. After {@link #on}, a
   * failure shows the stack of the last one.
   */
  SystemCallFault record();

  /** Makes them fail, each with an error that the kernel gives there when it runs short. */
  SystemCallFault fail();

  /**
   * Makes them fail with this error, such as {@code EADDRINUSE}. It must be one that they can give.
   */
  SystemCallFault fail(String error);

  /**
   * Lets each read and write of a TCP socket move at most this many bytes. In an emulated guest, a
   * buffer that has taken 16 calls goes on in halves.
   */
  SystemCallFault shorten(int mostBytes);

  /**
   * Makes each that can block end with {@code EINTR}, and lets the thread's next one through. In a
   * plain program, it must be one that a signal could interrupt.
   */
  SystemCallFault interrupt();

  /** Keeps the thread that makes one waiting before it, until the fault is undone. */
  SystemCallFault hold();

  /**
   * Kills the rank before the first. Its death is no failure, and its requests end with an error
   * until it is restarted.
   */
  SystemCallFault kill();
}
