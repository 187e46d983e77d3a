package io.github.commskit.stacks.internal.nccl;

import static io.github.commskit.stacks.internal.library.NativeFunction.NULL;

import com.sun.jna.Native;
import com.sun.jna.Pointer;
import io.github.commskit.rank.Deadline;
import io.github.commskit.stacks.internal.library.NativeBuffer;
import io.github.commskit.stacks.internal.library.ResourceStack;
import io.github.commskit.stacks.internal.nccl.Internals.Entry;
import io.github.commskit.stacks.internal.nccl.Internals.Layout;
import io.github.commskit.wire.ras.NcclHash;
import java.io.Closeable;
import java.io.IOException;

/** A stand-in for {@code struct ncclComm}, with only the fields that bootstrap and RAS read. */
final class Communicator implements Closeable {
  final int rank;
  final int size;

  private final InternalCalls calls;
  private final ResourceStack parts = new ResourceStack();
  private final NativeBuffer comm;
  private final NativeBuffer abortFlag;

  Communicator(InternalCalls calls, byte[] id, int rank, int size) {
    this.calls = calls;
    this.rank = rank;
    this.size = size;
    comm = parts.own(new NativeBuffer(layout(Layout.COMM_BYTES)));
    abortFlag = parts.own(new NativeBuffer(Integer.BYTES));
    NativeBuffer shared = parts.own(new NativeBuffer(layout(Layout.SHARED_RESOURCES_BYTES)));
    NativeBuffer peers = parts.own(new NativeBuffer((size + 1L) * layout(Layout.PEER_INFO_BYTES)));
    comm.setInt(layout(Layout.RANK), rank);
    comm.setInt(layout(Layout.SIZE), size);
    comm.setLong(layout(Layout.HASH), NcclHash.of(id));
    comm.setPointer(layout(Layout.ABORT_FLAG), abortFlag);
    comm.setPointer(layout(Layout.SHARED_RESOURCES), shared);
    comm.setPointer(layout(Layout.PEER_INFO), peers);
  }

  void join(byte[] id, Deadline deadline) throws IOException {
    try (NativeBuffer handle = NativeBuffer.of(id)) {
      if (calls.internals.has(Entry.INIT_MANY_ROOTS)) {
        run(Entry.INIT_MANY_ROOTS, deadline, 1, handle, comm, NULL);
      } else {
        run(Entry.INIT_ONE_ROOT, deadline, handle, comm);
      }
    }
    // As in NCCL, RAS reports a communicator only once its bootstrap is over.
    if (calls.internals.has(Layout.PEER_INFO_VALID)) {
      comm.setByte(layout(Layout.PEER_INFO_VALID), (byte) 1);
    }
  }

  /**
   * Calls a function whose first argument is the bootstrap state, with these arguments after it.
   */
  void call(Entry entry, Deadline deadline, Object... rest) throws IOException {
    if (abortFlag.getInt(0) != 0) {
      throw new IOException("the job has failed or was aborted; only leave can follow");
    }
    Object[] arguments = new Object[1 + rest.length];
    arguments[0] = state();
    System.arraycopy(rest, 0, arguments, 1, rest.length);
    run(entry, deadline, arguments);
  }

  private void run(Entry entry, Deadline deadline, Object... arguments) throws IOException {
    deadline.onAbort(this::abort);
    try {
      calls.call(entry, arguments);
    } catch (IOException e) {
      // After an error, a program may only abort the communicator.
      abort();
      throw e;
    }
  }

  private long state() {
    return comm.getLong(layout(Layout.BOOTSTRAP));
  }

  /** Raises the flag that ncclCommAbort raises. Safe from any thread, also after close. */
  synchronized void abort() {
    if (abortFlag.address() != NULL) {
      abortFlag.setInt(0, 1);
    }
  }

  /**
   * Does what NCCL's own teardown does for bootstrap. That includes the two sockets and the memory
   * that bootstrap hands to the proxy thread, which does not run here: they would count as NCCL's
   * leak.
   */
  @Override
  public synchronized void close() throws IOException {
    closeWith(Entry.CLOSE, state());
    long proxy = comm.getLong(layout(Layout.PROXY));
    if (proxy != NULL) {
      long listener = new Pointer(proxy).getLong(layout(Layout.PROXY_LISTENER));
      if (calls.internals.has(Layout.PROXY_REFERENCES)) {
        new Pointer(proxy).setInt(layout(Layout.PROXY_REFERENCES), 0);
        closeWith(Entry.PROXY_DESTROY, comm.address());
      }
      parts.own(() -> Native.free(listener));
      closeWith(Entry.IPC_SOCKET_CLOSE, proxy + layout(Layout.PROXY_IPC_SOCKET));
      closeWith(Entry.SOCKET_CLOSE, listener);
    }
    closeWith(Entry.RAS_FINISH, comm.address());
    parts.close();
  }

  private void closeWith(Entry entry, long object) {
    if (object != NULL) {
      // The second argument is ncclSocketClose's "do not wait"; the others ignore it.
      parts.own(() -> calls.callIfPresent(entry, object, 0));
    }
  }

  private long layout(Layout item) {
    return calls.internals.get(item);
  }
}
