#include "gpu/objects.h"

#include <pthread.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "gpu/calls.h"

static const char* const kFileNames[] = {"comms-gpu:device-memory",
                                         "comms-gpu:pinned-memory",
                                         "comms-gpu:stream", "comms-gpu:event"};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static gpu_object* objects;

void gpu_lock_objects(void) { pthread_mutex_lock(&lock); }
void gpu_unlock_objects(void) { pthread_mutex_unlock(&lock); }

gpu_object* gpu_make(gpu_kind kind, gpu_release release, size_t size) {
  int fd = memfd_create(kFileNames[kind], MFD_CLOEXEC);
  if (fd < 0) return NULL;
  char* mapping =
      ftruncate(fd, (off_t)size) != 0
          ? MAP_FAILED
          : mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
  close(fd);
  if (mapping == MAP_FAILED) return NULL;
  gpu_object* object = gpu_heap(sizeof *object);
  *object =
      (gpu_object){kind, release, mapping, size, mapping, 1, false, objects};
  return objects = object;
}

void gpu_destroy(gpu_object* object) {
  gpu_object** link = &objects;
  while (*link != object) link = &(*link)->next;
  *link = object->next;
  munmap(object->mapping, object->size);
  free(object);
}

gpu_object* gpu_containing(const void* address) {
  gpu_object* object = objects;
  while (object &&
         (uintptr_t)address - (uintptr_t)object->start >= object->size) {
    object = object->next;
  }
  return object;
}

gpu_object* gpu_starting_at(const void* address, gpu_kind kind,
                            gpu_release release) {
  gpu_object* object = gpu_containing(address);
  bool fits = object && object->start == address && object->kind == kind &&
              object->release == release;
  return fits ? object : NULL;
}

gpu_object* gpu_with_handle(const void* handle) {
  gpu_object* object = objects;
  while (object && (object != handle || object->release != GPU_BY_HANDLE))
    object = object->next;
  return object;
}

size_t gpu_bytes_of(gpu_kind kind) {
  size_t bytes = 0;
  for (gpu_object* object = objects; object; object = object->next) {
    if (object->kind == kind) bytes += object->size;
  }
  return bytes;
}
