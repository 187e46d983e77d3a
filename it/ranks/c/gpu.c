#include "gpu.h"

#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#include "failure.h"

enum { OBJECT_BYTES = 4096 };

int gpu_make(const char* kind, void** object) {
  char name[64];
  snprintf(name, sizeof name, "comms-gpu:%s", kind);
  int fd = memfd_create(name, MFD_CLOEXEC);
  if (fd < 0) return fail_errno("the GPU is out of memory");
  void* mapping =
      ftruncate(fd, OBJECT_BYTES) < 0
          ? MAP_FAILED
          : mmap(NULL, OBJECT_BYTES, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
  int result = mapping == MAP_FAILED ? fail_errno("mmap") : 0;
  close(fd);
  if (result == 0) *object = mapping;
  return result;
}

void gpu_free(void** object) {
  if (*object) munmap(*object, OBJECT_BYTES);
  *object = NULL;
}
