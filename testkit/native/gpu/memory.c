// Device memory and pinned memory. The host can read both. Of a call's flags
// none matters, so the functions leave out such last arguments.
#include <stdlib.h>

#include "gpu/calls.h"
#include "gpu/device.h"
#include "gpu/objects.h"
#include "gpu/streams.h"

static int allocate(gpu_kind kind, void** pointer, size_t size) {
  *pointer = NULL;
  if (size == 0) return GPU_OK;
  gpu_lock_objects();
  gpu_object* object = size <= GPU_MEMORY_BYTES - gpu_bytes_of(kind)
                           ? gpu_make(kind, GPU_BY_FREE, size)
                           : NULL;
  if (object) *pointer = object->start;
  gpu_unlock_objects();
  return gpu_result(object ? GPU_OK : GPU_OUT_OF_MEMORY);
}

static int release(gpu_kind kind, gpu_release how, void* pointer) {
  gpu_lock_objects();
  gpu_object* object = gpu_starting_at(pointer, kind, how);
  if (object) gpu_destroy(object);
  gpu_unlock_objects();
  return gpu_result(object ? GPU_OK : GPU_INVALID_VALUE);
}

// A real GPU waits for all its work here too, and many a hang comes from that.
static int release_when_idle(gpu_kind kind, void* pointer) {
  if (!pointer) return GPU_OK;
  gpu_await_all();
  return release(kind, GPU_BY_FREE, pointer);
}

static int allocate_device(void** pointer, size_t size) {
  return allocate(GPU_DEVICE_MEMORY, pointer, size);
}
SERVE_CUDA_AND_HIP(Malloc, allocate_device);
SERVE_CUDA_AND_HIP(MallocAsync, allocate_device);
SERVE_CUDA_AND_HIP(MallocFromPoolAsync, allocate_device);
SERVE(hipExtMallocWithFlags, allocate_device);

static int free_device(void* pointer) {
  return release_when_idle(GPU_DEVICE_MEMORY, pointer);
}
SERVE_CUDA_AND_HIP(Free, free_device);

static void free_device_now(void* pointer) {
  release(GPU_DEVICE_MEMORY, GPU_BY_FREE, pointer);
}

static int free_in_order(void* pointer, void* stream) {
  return gpu_call_in_order(stream, free_device_now, pointer);
}
SERVE_CUDA_AND_HIP(FreeAsync, free_in_order);

static int allocate_pinned(void** pointer, size_t size) {
  return allocate(GPU_PINNED_MEMORY, pointer, size);
}
SERVE_CUDA_AND_HIP(HostAlloc, allocate_pinned);
SERVE_CUDA_AND_HIP(MallocHost, allocate_pinned);
SERVE(hipHostMalloc, allocate_pinned);

static int free_pinned(void* pointer) {
  return release_when_idle(GPU_PINNED_MEMORY, pointer);
}
SERVE_CUDA_AND_HIP(FreeHost, free_pinned);
SERVE(hipHostFree, free_pinned);

// The object's own mapping stays untouched; it is there to be counted.
static int register_host(void* pointer, size_t size) {
  if (!pointer || size == 0) return gpu_result(GPU_INVALID_VALUE);
  gpu_lock_objects();
  gpu_object* object = gpu_make(GPU_PINNED_MEMORY, GPU_BY_UNREGISTER, size);
  if (object) object->start = pointer;
  gpu_unlock_objects();
  return gpu_result(object ? GPU_OK : GPU_OUT_OF_MEMORY);
}
SERVE_CUDA_AND_HIP(HostRegister, register_host);

static int unregister_host(void* pointer) {
  return release(GPU_PINNED_MEMORY, GPU_BY_UNREGISTER, pointer);
}
SERVE_CUDA_AND_HIP(HostUnregister, unregister_host);

static int address_range(void** start, size_t* size, void* pointer) {
  gpu_lock_objects();
  gpu_object* object = gpu_containing(pointer);
  if (object && start) *start = object->start;
  if (object && size) *size = object->size;
  gpu_unlock_objects();
  return gpu_result(object ? GPU_OK : GPU_INVALID_VALUE);
}
SERVE(cuMemGetAddressRange, address_range);
SERVE(hipMemGetAddressRange, address_range);

static int device_pointer(void** device, void* host) {
  *device = host;
  return address_range(NULL, NULL, host);
}
SERVE_CUDA_AND_HIP(HostGetDevicePointer, device_pointer);

typedef struct pointer_attributes {
  enum { UNREGISTERED, HOST, DEVICE } type;
  int device;
  void *device_pointer, *host_pointer;
} pointer_attributes;

static int describe_pointer(pointer_attributes* attributes, void* pointer) {
  gpu_lock_objects();
  gpu_object* object = gpu_containing(pointer);
  *attributes =
      !object ? (pointer_attributes){UNREGISTERED, -2, NULL, pointer}
      : object->kind == GPU_DEVICE_MEMORY
          ? (pointer_attributes){DEVICE, gpu_current_device(), pointer, NULL}
          : (pointer_attributes){HOST, gpu_current_device(), pointer, pointer};
  gpu_unlock_objects();
  return GPU_OK;
}
SERVE(cudaPointerGetAttributes, describe_pointer);

static int memory_info(size_t* available, size_t* total) {
  gpu_lock_objects();
  *available = GPU_MEMORY_BYTES - gpu_bytes_of(GPU_DEVICE_MEMORY);
  gpu_unlock_objects();
  *total = GPU_MEMORY_BYTES;
  return GPU_OK;
}
SERVE_CUDA_AND_HIP(MemGetInfo, memory_info);

// A pool keeps no memory back, so it needs no state, and its limits all hold.
static char the_pool;

static int create_pool(void** pool) {
  *pool = &the_pool;
  return GPU_OK;
}
SERVE_CUDA_AND_HIP(MemPoolCreate, create_pool);

static int check_pool(void* pool) {
  return gpu_result(pool == &the_pool ? GPU_OK : GPU_INVALID_VALUE);
}
SERVE_CUDA_AND_HIP(MemPoolSetAttribute, check_pool);
SERVE_CUDA_AND_HIP(MemPoolDestroy, check_pool);
