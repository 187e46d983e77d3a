// A send or a receive is cut into parts, and each channel carries one.
#include "gpu/calls.h"
#include "gpu/operations.h"

enum { PART_ALIGNMENT = 4096, FIRST_WITH_PARTS_IN_ORDER = 22800 };

typedef struct side {
  layout_item direction, address, bytes, rank, parts, chunk, is_ll;
} side;

static const side kSides[] = {
    {PEER_SEND, P2P_SEND_ADDRESS, P2P_SEND_BYTES, P2P_SEND_RANK, P2P_SEND_PARTS,
     P2P_SEND_CHUNK, P2P_SEND_LL},
    {PEER_RECEIVE, P2P_RECEIVE_ADDRESS, P2P_RECEIVE_BYTES, P2P_RECEIVE_RANK,
     P2P_RECEIVE_PARTS, P2P_RECEIVE_CHUNK, P2P_RECEIVE_LL}};

// Even an empty message makes one move.
static bool in_chunks(const gpu_transfer* it, size_t n, gpu_move* move) {
  size_t at = n * it->chunk_bytes;
  if (n > 0 && at >= it->bytes) return false;
  *move =
      (gpu_move){.receives = it->from,
                 .sends = it->to,
                 .input = it->input ? it->input + it->start + at : NULL,
                 .output = it->output ? it->output + it->start + at : NULL,
                 .bytes = it->bytes - at < it->chunk_bytes ? it->bytes - at
                                                           : it->chunk_bytes};
  return true;
}

static size_t part_of(const char* work, size_t channel) {
  size_t channels = layout_get(work, P2P_CHANNELS), reversed = 0;
  size_t distance =
      (channel - layout_get(work, P2P_FIRST_CHANNEL)) & (channels - 1);
  int version = 0;
  gpu_the_nccl()->get_version(&version);
  if (version >= FIRST_WITH_PARTS_IN_ORDER) return distance;
  for (size_t bit = 1; bit < channels; bit *= 2)
    reversed = 2 * reversed + ((distance & bit) != 0);
  return reversed;
}

// A number with five bits of exponent and three of mantissa.
static size_t decode_size(uint64_t code) {
  return code < 8 ? code : (8 + code % 8) << (code / 8 - 1);
}

int gpu_plan_send_and_receive(const gpu_channel* channel, const char* work,
                              gpu_transfer* out) {
  size_t part = part_of(work, channel->id);
  int count = 0;
  for (const side* it = kSides; it < kSides + 2; it++) {
    size_t parts = layout_get(work, it->parts),
           total = layout_get(work, it->bytes);
    if (part >= parts) continue;
    size_t each = ((total + parts - 1) / parts + PART_ALIGNMENT - 1) /
                  PART_ALIGNMENT * PART_ALIGNMENT;
    size_t start = part * each < total ? part * each : total;
    gpu_transfer* transfer = &out[count++];
    *transfer =
        (gpu_transfer){.plan = in_chunks,
                       .slices = 1,
                       .steps_per_slice = 1,
                       .element_bytes = 1,
                       .start = start,
                       .bytes = total - start < each ? total - start : each,
                       .chunk_bytes = decode_size(layout_get(work, it->chunk))};
    int peer = (int)layout_get(work, it->rank);
    if (peer == (int)layout_get(channel->comm, COMM_RANK)) {
      transfer->input = layout_pointer(work, P2P_SEND_ADDRESS);
      transfer->output = layout_pointer(work, P2P_RECEIVE_ADDRESS);
      transfer->chunk_bytes = each;
      break;
    }
    if (layout_get(work, it->is_ll)) {
      gpu_unserved(
          "a send or a receive with the protocol LL; leave "
          "NCCL_P2P_LL_THRESHOLD unset");
      return -1;
    }
    char* connection = gpu_connection(channel->state, peer, it->direction, 1);
    if (it->direction == PEER_SEND) {
      transfer->to = connection;
      transfer->input = layout_pointer(work, it->address);
    } else {
      transfer->from = connection;
      transfer->output = layout_pointer(work, it->address);
    }
  }
  return count;
}
