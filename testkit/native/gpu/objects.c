#include "gpu/objects.h"

#include <errno.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "gpu/calls.h"

static const char* const kFileNames[] = {"comms-gpu:device-memory",
                                         "comms-gpu:pinned-memory",
                                         "comms-gpu:stream", "comms-gpu:event"};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static gpu_object* objects;

void gpu_lock_objects(void) { pthread_mutex_lock(&lock); }
void gpu_unlock_objects(void) { pthread_mutex_unlock(&lock); }

typedef struct request {
  gpu_kind kind;
  size_t size;
  char* mapping;
  int error;
} request;

static void map_file(request* it) {
  int fd = memfd_create(kFileNames[it->kind], MFD_CLOEXEC);
  it->mapping =
      fd < 0 || ftruncate(fd, (off_t)it->size) != 0
          ? MAP_FAILED
          : mmap(NULL, it->size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
  it->error = it->mapping == MAP_FAILED ? errno : 0;
  // A sanitizer would take close for that of the process's own descriptor.
  if (fd >= 0) syscall(SYS_close, fd);
}

// Kernels before 5.9 have only the second call, which containers often forbid.
static void* map_with_own_descriptors(void* it) {
  enum { CLOSE_RANGE = 436, UNSHARE = 2 };
  if (syscall(CLOSE_RANGE, 0, ~0U, UNSHARE) == 0 ||
      (unshare(CLONE_FILES) == 0 && syscall(SYS_close, 0) == 0))
    map_file(it);
  return NULL;
}

// A real GPU's allocation needs no descriptor, so it works at the limit too.
static void map_on_another_thread(request* it) {
  pthread_t thread;
  sigset_t all, usual;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &usual);
  int failed = pthread_create(&thread, NULL, map_with_own_descriptors, it);
  pthread_sigmask(SIG_SETMASK, &usual, NULL);
  if (!failed) pthread_join(thread, NULL);
}

gpu_object* gpu_make(gpu_kind kind, gpu_release release, size_t size) {
  request it = {kind, size, NULL, 0};
  map_file(&it);
  if (it.error == EMFILE) map_on_another_thread(&it);
  if (it.error && it.error != ENOMEM) {
    gpu_trouble("the simulated GPU cannot make its memory file %s: %s",
                kFileNames[kind], strerror(it.error));
  }
  if (it.error) return NULL;
  char* mapping = it.mapping;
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
