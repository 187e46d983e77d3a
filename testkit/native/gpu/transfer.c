#include "gpu/transfer.h"

#include <string.h>

#include "gpu/calls.h"

enum { SLOTS = 8, SIMPLE = 2, OFFSET_MODE = 1, SLICE_ELEMENTS = 16 };

char* gpu_connection(const char* channel, int peer, layout_item direction,
                     size_t index) {
  char** peers = layout_pointer(channel, CHANNEL_PEERS);
  return peers[peer] + layout_offset(direction) +
         index * layout_bytes(CONNECTION);
}

static uint64_t step_of(const char* connection) {
  return layout_get(connection, CONNECTION_STEP);
}

static uint64_t counter(const char* connection, layout_item which) {
  return __atomic_load_n((uint64_t*)layout_pointer(connection, which),
                         __ATOMIC_ACQUIRE);
}

static void publish(char* connection, layout_item which, uint64_t step) {
  layout_set(connection, CONNECTION_STEP, step);
  __atomic_store_n((uint64_t*)layout_pointer(connection, which), step,
                   __ATOMIC_RELEASE);
}

// Only a connection to the proxy has a FIFO.
static char* fifo_entry(const char* connection) {
  char* fifo = layout_pointer(connection, CONNECTION_FIFO);
  return fifo ? fifo + step_of(connection) % SLOTS * layout_bytes(FIFO) : NULL;
}

static char* slot(const char* connection) {
  char* buffer =
      ((char* const*)(connection + layout_offset(CONNECTION_BUFFERS)))[SIMPLE];
  const char* entry = fifo_entry(connection);
  return buffer + (entry && layout_get(entry, FIFO_MODE) == OFFSET_MODE
                       ? layout_get(entry, FIFO_OFFSET)
                       : step_of(connection) % SLOTS *
                             layout_get(connection, CONNECTION_STEP_BYTES));
}

static uint64_t round_up(uint64_t value, uint64_t unit) {
  return (value + unit - 1) / unit * unit;
}

// An operation starts on a whole chunk, and the receiver gives back the slots
// that are skipped for that.
static bool begin(gpu_transfer* it) {
  size_t steps = it->slices * it->steps_per_slice;
  if (it->from && layout_get(it->from, CONNECTION_OFFLOAD)) {
    gpu_unserved("a net plugin whose data the kernel must unpack");
    return false;
  }
  if (it->from)
    publish(it->from, CONNECTION_HEAD, round_up(step_of(it->from), steps));
  if (it->to)
    layout_set(it->to, CONNECTION_STEP, round_up(step_of(it->to), steps));
  return it->begun = true;
}

static bool is_ready(const gpu_transfer* it, const gpu_move* move) {
  return (!move->receives || counter(it->from, CONNECTION_TAIL) >=
                                 step_of(it->from) + it->steps_per_slice) &&
         (!move->sends || counter(it->to, CONNECTION_HEAD) + SLOTS >=
                              step_of(it->to) + it->steps_per_slice);
}

// An empty slice takes its slots too, since the proxy counts on them.
static void move_slice(gpu_transfer* it, const gpu_move* move) {
  size_t most =
      round_up(move->bytes, it->slices * SLICE_ELEMENTS * it->element_bytes) /
      it->slices;
  if (most < it->least_slice_bytes) most = it->least_slice_bytes;
  size_t at = it->slices_done * most;
  size_t bytes = at >= move->bytes         ? 0
                 : move->bytes - at < most ? move->bytes - at
                                           : most;
  if (bytes > 0) {
    char* result = move->sends ? slot(it->to) : move->output + at;
    if (move->receives && move->input) {
      it->sum(result, slot(it->from), move->input + at, bytes);
    } else {
      memmove(result, move->receives ? slot(it->from) : move->input + at,
              bytes);
    }
    if (move->sends && move->output) memcpy(move->output + at, result, bytes);
  }
  if (move->sends) {
    if (fifo_entry(it->to)) layout_set(fifo_entry(it->to), FIFO_SIZE, bytes);
    publish(it->to, CONNECTION_TAIL, step_of(it->to) + it->steps_per_slice);
  }
  if (move->receives)
    publish(it->from, CONNECTION_HEAD, step_of(it->from) + it->steps_per_slice);
}

gpu_progress gpu_advance_transfer(gpu_transfer* it) {
  gpu_move move;
  if (!it->begun && !begin(it)) return GPU_FAILED;
  if (!it->plan(it, it->moves_done, &move)) return GPU_DONE;
  if (!is_ready(it, &move)) return GPU_WAITING;
  move_slice(it, &move);
  if (++it->slices_done == it->slices) {
    it->slices_done = 0;
    it->moves_done++;
  }
  return GPU_MOVED;
}
