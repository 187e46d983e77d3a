// The driver's cuMem calls. NCCL connects its transports on first use only if
// it has these. A handle is the address of the object's record, and mapping it
// moves the object, so that the kit always sees it once.
#include <sys/mman.h>

#include "gpu/calls.h"
#include "gpu/device.h"
#include "gpu/objects.h"

enum {
  GRANULARITY = 2 << 20,
  ON_DEVICE = 1,
  ANONYMOUS = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE
};

typedef struct allocation_properties {
  int type, handle_types, location, location_id;
} allocation_properties;

static int granularity(size_t* bytes) {
  *bytes = GRANULARITY;
  return GPU_OK;
}
SERVE(cuMemGetAllocationGranularity, granularity);

static int create(void** handle, size_t size,
                  const allocation_properties* properties) {
  if (size == 0 || size % GRANULARITY != 0) return GPU_INVALID_VALUE;
  gpu_kind kind =
      properties->location == ON_DEVICE ? GPU_DEVICE_MEMORY : GPU_PINNED_MEMORY;
  gpu_lock_objects();
  gpu_object* object = size <= GPU_MEMORY_BYTES - gpu_bytes_of(kind)
                           ? gpu_make(kind, GPU_BY_HANDLE, size)
                           : NULL;
  gpu_unlock_objects();
  if (object) *handle = object;
  return object ? GPU_OK : GPU_OUT_OF_MEMORY;
}
SERVE(cuMemCreate, create);

static int release(void* handle) {
  gpu_lock_objects();
  gpu_object* object = gpu_with_handle(handle);
  bool held = object && object->references > object->mapped;
  if (held && --object->references == 0) gpu_destroy(object);
  gpu_unlock_objects();
  return held ? GPU_OK : GPU_INVALID_VALUE;
}
SERVE(cuMemRelease, release);

static int retain(void** handle, void* address) {
  gpu_lock_objects();
  gpu_object* object = gpu_containing(address);
  bool mapped = object && object->mapped;
  if (mapped) {
    object->references++;
    *handle = object;
  }
  gpu_unlock_objects();
  return mapped ? GPU_OK : GPU_INVALID_VALUE;
}
SERVE(cuMemRetainAllocationHandle, retain);

static int reserve(void** address, size_t size, size_t alignment) {
  if (alignment < GRANULARITY) alignment = GRANULARITY;
  char* wide = mmap(NULL, size + alignment, PROT_NONE, ANONYMOUS, -1, 0);
  if (wide == MAP_FAILED) return GPU_OUT_OF_MEMORY;
  size_t before = -(size_t)wide % alignment;
  if (before > 0) munmap(wide, before);
  munmap(wide + before + size, alignment - before);
  *address = wide + before;
  return GPU_OK;
}
SERVE(cuMemAddressReserve, reserve);

static int free_reserved(void* address, size_t size) {
  gpu_lock_objects();
  bool in_use = gpu_containing(address);
  gpu_unlock_objects();
  return !in_use && munmap(address, size) == 0 ? GPU_OK : GPU_INVALID_VALUE;
}
SERVE(cuMemAddressFree, free_reserved);

// Shows the object at a second address, which NULL leaves to the kernel. The
// first one stays occupied, so no other thread can take it meanwhile.
static char* show_at(gpu_object* object, void* address) {
  return mremap(object->mapping, 0, object->size,
                MREMAP_MAYMOVE | (address ? MREMAP_FIXED : 0), address);
}

static int map_object(gpu_object* object, void* address, size_t size,
                      size_t offset) {
  if (!object || !address || size > object->size) return GPU_INVALID_VALUE;
  if (object->mapped || offset != 0 || size != object->size) {
    return gpu_unserved(
        "cuMemMap of a part of an allocation, or of one that is mapped");
  }
  if (show_at(object, address) == MAP_FAILED) return GPU_OUT_OF_MEMORY;
  munmap(object->mapping, size);
  object->start = object->mapping = address;
  object->mapped = true;
  object->references++;
  return GPU_OK;
}

static int map(void* address, size_t size, size_t offset, void* handle) {
  gpu_lock_objects();
  int code = map_object(gpu_with_handle(handle), address, size, offset);
  gpu_unlock_objects();
  return code;
}
SERVE(cuMemMap, map);

static int unmap_object(gpu_object* object, void* address, size_t size) {
  if (!object || !object->mapped || object->start != address ||
      object->size != size) {
    return GPU_INVALID_VALUE;
  }
  char* elsewhere = show_at(object, NULL);
  if (elsewhere == MAP_FAILED ||
      mmap(address, size, PROT_NONE, ANONYMOUS | MAP_FIXED, -1, 0) ==
          MAP_FAILED) {
    return GPU_OUT_OF_MEMORY;
  }
  object->start = object->mapping = elsewhere;
  object->mapped = false;
  if (--object->references == 0) gpu_destroy(object);
  return GPU_OK;
}

static int unmap(void* address, size_t size) {
  gpu_lock_objects();
  int code = unmap_object(gpu_containing(address), address, size);
  gpu_unlock_objects();
  return code;
}
SERVE(cuMemUnmap, unmap);

// All that is mapped can be read and written already.
static int set_access(void* address) {
  gpu_lock_objects();
  gpu_object* object = gpu_containing(address);
  bool mapped = object && object->mapped;
  gpu_unlock_objects();
  return mapped ? GPU_OK : GPU_INVALID_VALUE;
}
SERVE(cuMemSetAccess, set_access);
