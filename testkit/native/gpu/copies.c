// Copies and fills, in their stream's order.
#include <stdint.h>
#include <string.h>
#include <sys/mman.h>

#include "gpu/calls.h"
#include "gpu/objects.h"
#include "gpu/streams.h"

typedef struct copy {
  gpu_work work;
  void* to;
  const void* from;  // NULL for a fill
  int value;
  size_t size;
  char staged[];
} copy;

// Libraries zero large buffers that they never use. Dropping the pages does the
// same, and costs no memory. A card may have pinned pages, but none of a
// device.
static bool drop_pages(void* start, size_t size) {
  enum { PAGE = 4096 };
  gpu_lock_objects();
  gpu_object* object = gpu_containing(start);
  bool on_device = object && object->kind == GPU_DEVICE_MEMORY;
  gpu_unlock_objects();
  size_t whole = size / PAGE * PAGE;
  if (!on_device || whole == 0 || (uintptr_t)start % PAGE != 0 ||
      madvise(start, whole, MADV_REMOVE) != 0)
    return false;
  memset((char*)start + whole, 0, size - whole);
  return true;
}

static gpu_progress advance_copy(gpu_work* work) {
  copy* it = (copy*)work;
  if (it->from) {
    memmove(it->to, it->from, it->size);
  } else if (it->value != 0 || !drop_pages(it->to, it->size)) {
    memset(it->to, it->value, it->size);
  }
  return GPU_DONE;
}

typedef enum memory_type { PAGEABLE, KNOWN, OVERRUN } memory_type;

static memory_type type_of(const void* address, size_t size) {
  gpu_lock_objects();
  gpu_object* object = gpu_containing(address);
  memory_type type =
      !object ? PAGEABLE
      : size <= object->size - (size_t)((const char*)address - object->start)
          ? KNOWN
          : OVERRUN;
  gpu_unlock_objects();
  return type;
}

// The caller may reuse pageable memory as soon as the call returns.
static int submit(void* to, const void* from, int value, size_t size,
                  void* stream) {
  gpu_queue* queue = gpu_queue_of(stream);
  if (!queue) return gpu_result(GPU_INVALID_HANDLE);
  if (size == 0) return GPU_OK;
  memory_type target = type_of(to, size),
              source = from ? type_of(from, size) : KNOWN;
  if (!to || target == OVERRUN || source == OVERRUN)
    return gpu_result(GPU_INVALID_VALUE);
  copy request = {{advance_copy, NULL}, to, from, value, size};
  if (gpu_is_idle(queue)) {
    advance_copy(&request.work);
    return GPU_OK;
  }
  copy* queued = gpu_heap(sizeof *queued + (source == PAGEABLE ? size : 0));
  *queued = request;
  if (source == PAGEABLE) queued->from = memcpy(queued->staged, from, size);
  gpu_enqueue(queue, &queued->work);
  return target == PAGEABLE ? gpu_result(gpu_await(gpu_end_of(queue))) : GPU_OK;
}

static int copy_async(void* to, const void* from, size_t size, int direction,
                      void* stream) {
  (void)direction;
  return !from && size > 0 ? gpu_result(GPU_INVALID_VALUE)
                           : submit(to, from, 0, size, stream);
}
SERVE_CUDA_AND_HIP(MemcpyAsync, copy_async);

static int fill_async(void* to, int value, size_t size, void* stream) {
  return submit(to, NULL, value, size, stream);
}
SERVE_CUDA_AND_HIP(MemsetAsync, fill_async);

static int finish(int code) {
  return code ? code : gpu_result(gpu_await(gpu_end_of(gpu_default_queue())));
}

static int copy_now(void* to, const void* from, size_t size, int direction) {
  return finish(copy_async(to, from, size, direction, NULL));
}
SERVE_CUDA_AND_HIP(Memcpy, copy_now);

static int fill_now(void* to, int value, size_t size) {
  return finish(fill_async(to, value, size, NULL));
}
SERVE_CUDA_AND_HIP(Memset, fill_now);
