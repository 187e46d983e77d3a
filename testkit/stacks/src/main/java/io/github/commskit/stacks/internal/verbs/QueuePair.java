package io.github.commskit.stacks.internal.verbs;

import com.sun.jna.Pointer;
import io.github.commskit.stacks.internal.library.NativeBuffer;
import io.github.commskit.stacks.internal.library.NativeFunction;
import io.github.commskit.stacks.internal.library.ResourceStack;
import java.io.IOException;

/** One end of a reliable connection, with the registered memory that it writes from or to. */
final class QueuePair {
  static final long RECEIVE_ID = 0;
  static final long WRITE_ID = 1;

  /** 4.096 µs times 2 to this power is about a second, which a stalled guest does not exceed. */
  private static final byte ACK_TIMEOUT = 18;

  /** Soft-RoCE takes 7 to mean for ever. */
  private static final byte RETRIES = 6;

  private static final byte NOT_READY_PAUSE = 12;
  private static final byte HOP_LIMIT = 64;

  // The inline functions of verbs.h call through struct ibv_context.
  private static final int POST_SEND = 208;
  private static final int POST_RECV = 216;

  private static final int LOCAL_WRITE = 1;
  private static final int REMOTE_WRITE = 2;
  private static final int RELIABLE_CONNECTION = 2;
  private static final int WRITE_WITH_IMMEDIATE = 1;

  // enum ibv_qp_state, and the bits of enum ibv_qp_attr_mask that each change of state requires
  private static final int INIT = 1;
  private static final int READY_TO_RECEIVE = 2;
  private static final int READY_TO_SEND = 3;
  private static final int INIT_MASK = 0x39;
  private static final int READY_TO_RECEIVE_MASK = 0x129181;
  private static final int READY_TO_SEND_MASK = 0x12e01;

  private static final int INIT_ATTRIBUTES_BYTES = 64;
  private static final int ATTRIBUTES_BYTES = 144;
  private static final int REQUEST_BYTES = 128;
  private static final int SEGMENT_BYTES = 16;

  final NativeBuffer memory;
  final CompletionQueue completions;

  private final Device device;
  private final Ibverbs verbs;
  private final long pair;
  private final int localKey;
  private final QueuePairInfo details;
  private final NativeFunction postSend;
  private final NativeFunction postReceive;
  private long remoteAddress;
  private int remoteKey;

  /** Each part goes to the owner as soon as it exists, so a failure halfway loses nothing. */
  QueuePair(Device device, int depth, long bytes, ResourceStack owner) throws IOException {
    this.device = device;
    verbs = device.verbs;
    postSend = NativeFunction.inTable(device.context, POST_SEND);
    postReceive = NativeFunction.inTable(device.context, POST_RECV);
    long domain = verbs.own(owner, verbs.create("ibv_alloc_pd", device.context), "ibv_dealloc_pd");
    memory = owner.own(new NativeBuffer(bytes));
    long region = verbs.create("ibv_reg_mr", domain, memory, bytes, LOCAL_WRITE | REMOTE_WRITE);
    verbs.own(owner, region, "ibv_dereg_mr");
    completions = new CompletionQueue(device, 2 * depth, owner);
    pair = verbs.own(owner, create(domain, depth), "ibv_destroy_qp");
    initialize();

    localKey = new Pointer(region).getInt(36); // lkey
    int key = new Pointer(region).getInt(40); // rkey
    int number = new Pointer(pair).getInt(52); // qp_num
    int firstPacket = (int) System.nanoTime() & 0xffffff;
    details = new QueuePairInfo(number, firstPacket, device.mtu, key, memory.address(), device.gid);
    for (int i = 0; i < depth; i++) {
      expectWrite();
    }
  }

  QueuePairInfo details() {
    return details;
  }

  private long create(long domain, int depth) throws IOException {
    try (NativeBuffer attributes = new NativeBuffer(INIT_ATTRIBUTES_BYTES)) {
      attributes.setLong(8, completions.address()); // send_cq
      attributes.setLong(16, completions.address()); // recv_cq
      attributes.setInt(32, depth); // max_send_wr
      attributes.setInt(36, depth); // max_recv_wr
      attributes.setInt(40, 1); // max_send_sge
      attributes.setInt(44, 1); // max_recv_sge
      attributes.setInt(52, RELIABLE_CONNECTION); // qp_type
      attributes.setInt(56, 1); // sq_sig_all
      return verbs.create("ibv_create_qp", domain, attributes);
    }
  }

  private void initialize() throws IOException {
    try (NativeBuffer attributes = new NativeBuffer(ATTRIBUTES_BYTES)) {
      attributes.setInt(32, REMOTE_WRITE); // qp_access_flags
      attributes.setByte(129, (byte) device.port); // port_num
      moveTo(INIT, attributes, INIT_MASK);
    }
  }

  void connect(QueuePairInfo peer) throws IOException {
    remoteAddress = peer.address;
    remoteKey = peer.key;
    try (NativeBuffer attributes = new NativeBuffer(ATTRIBUTES_BYTES)) {
      attributes.setInt(8, Math.min(device.mtu, peer.mtu)); // path_mtu
      attributes.setInt(20, peer.firstPacket); // rq_psn
      attributes.setInt(28, peer.queuePair); // dest_qp_num
      attributes.write(56, peer.gid, 0, Device.GID_BYTES); // ah_attr.grh.dgid
      attributes.setByte(76, (byte) device.gidIndex); // ah_attr.grh.sgid_index
      attributes.setByte(77, HOP_LIMIT); // ah_attr.grh.hop_limit
      attributes.setByte(85, (byte) 1); // ah_attr.is_global
      attributes.setByte(86, (byte) device.port); // ah_attr.port_num
      attributes.setByte(128, NOT_READY_PAUSE); // min_rnr_timer
      moveTo(READY_TO_RECEIVE, attributes, READY_TO_RECEIVE_MASK);

      attributes.setInt(24, details.firstPacket); // sq_psn
      attributes.setByte(130, ACK_TIMEOUT); // timeout
      attributes.setByte(131, RETRIES); // retry_cnt
      attributes.setByte(132, RETRIES); // rnr_retry
      moveTo(READY_TO_SEND, attributes, READY_TO_SEND_MASK);
    }
  }

  private void moveTo(int state, NativeBuffer attributes, int mask) throws IOException {
    attributes.setInt(0, state);
    verbs.run("ibv_modify_qp", pair, attributes, mask);
  }

  /** Posts the empty receive that one of the peer's writes uses up. */
  void expectWrite() throws IOException {
    try (NativeBuffer request = new NativeBuffer(REQUEST_BYTES);
        NativeBuffer refused = new NativeBuffer(Long.BYTES)) {
      request.setLong(0, RECEIVE_ID);
      verbs.check("ibv_post_recv", postReceive.call(pair, request, refused));
    }
  }

  /** Writes from this offset of the memory to the same offset of the peer's. */
  void write(long offset, int bytes, int immediate) throws IOException {
    try (NativeBuffer request = new NativeBuffer(REQUEST_BYTES);
        NativeBuffer segment = new NativeBuffer(SEGMENT_BYTES);
        NativeBuffer refused = new NativeBuffer(Long.BYTES)) {
      segment.setLong(0, memory.address() + offset);
      segment.setInt(8, bytes);
      segment.setInt(12, localKey);
      request.setLong(0, WRITE_ID);
      request.setLong(16, segment.address()); // sg_list
      request.setInt(24, bytes == 0 ? 0 : 1); // num_sge
      request.setInt(28, WRITE_WITH_IMMEDIATE); // opcode
      request.setInt(36, immediate); // imm_data
      request.setLong(40, remoteAddress + offset); // wr.rdma.remote_addr
      request.setInt(48, remoteKey); // wr.rdma.rkey
      verbs.check("ibv_post_send", postSend.call(pair, request, refused));
    }
  }
}
