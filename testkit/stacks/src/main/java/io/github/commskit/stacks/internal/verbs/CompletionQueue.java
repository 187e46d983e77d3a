package io.github.commskit.stacks.internal.verbs;

import static io.github.commskit.stacks.internal.library.NativeFunction.NULL;

import com.sun.jna.Pointer;
import io.github.commskit.stacks.internal.library.NativeBuffer;
import io.github.commskit.stacks.internal.library.NativeFunction;
import io.github.commskit.stacks.internal.library.ResourceStack;
import java.io.IOException;

/** A completion queue with its event channel, so that a waiter sleeps and does not spin. */
final class CompletionQueue {
  // The inline functions of verbs.h call through struct ibv_context.
  private static final int POLL_CQ = 96;
  private static final int REQ_NOTIFY_CQ = 104;

  private static final int CHANNEL_DESCRIPTOR = 8;
  private static final short POLLIN = 1;

  // struct ibv_wc
  private static final int COMPLETION_BYTES = 48;
  private static final int STATUS = 8;
  private static final int IMMEDIATE = 24;

  private final Ibverbs verbs;
  private final long channel;
  private final long queue;
  private final NativeBuffer completion;
  private final NativeFunction poll;
  private final NativeFunction requestEvent;
  private boolean armed;

  CompletionQueue(Device device, int entries, ResourceStack owner) throws IOException {
    verbs = device.verbs;
    poll = NativeFunction.inTable(device.context, POLL_CQ);
    requestEvent = NativeFunction.inTable(device.context, REQ_NOTIFY_CQ);
    completion = owner.own(new NativeBuffer(COMPLETION_BYTES));
    channel = verbs.create("ibv_create_comp_channel", device.context);
    verbs.own(owner, channel, "ibv_destroy_comp_channel");
    queue = verbs.create("ibv_create_cq", device.context, entries, NULL, channel, 0);
    verbs.own(owner, queue, "ibv_destroy_cq");
  }

  long address() {
    return queue;
  }

  /** Moves to the next completion, if there is one. Throws if that reports a failure. */
  boolean next() throws IOException {
    int count = poll.call(queue, 1, completion);
    verbs.check("ibv_poll_cq", Math.min(count, 0));
    if (count > 0 && completion.getInt(STATUS) != 0) {
      throw new IOException(
          "the RDMA connection failed: "
              + verbs.function("ibv_wc_status_str").callString(completion.getInt(STATUS)));
    }
    return count > 0;
  }

  long requestId() {
    return completion.getLong(0);
  }

  int immediate() {
    return completion.getInt(IMMEDIATE);
  }

  /** Sleeps until a completion may have come, for at most this long. Poll after each call. */
  void await(int millis) throws IOException {
    if (!armed) {
      // What completed before this request raises no event, so the caller must poll once more.
      verbs.check("ibv_req_notify_cq", requestEvent.call(queue, 0));
      armed = true;
      return;
    }
    try (NativeBuffer scratch = new NativeBuffer(2 * Long.BYTES)) {
      scratch.setInt(0, new Pointer(channel).getInt(CHANNEL_DESCRIPTOR));
      scratch.setShort(Integer.BYTES, POLLIN);
      if (verbs.libc().function("poll").call(scratch, 1L, millis) > 0) {
        verbs.run("ibv_get_cq_event", channel, scratch, scratch.address() + Long.BYTES);
        verbs.function("ibv_ack_cq_events").call(queue, 1);
        armed = false;
      }
    }
  }
}
