// What the tests of the simulated GPU share. They see it as a program does.
#ifndef TEST_CHECK_H_
#define TEST_CHECK_H_

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define CHECK(condition)                                             \
  do {                                                               \
    if (!(condition)) {                                              \
      printf("%s:%d: failed: %s\n", __FILE__, __LINE__, #condition); \
      exit(1);                                                       \
    }                                                                \
  } while (0)

#define RUN(test) (test(), printf("ok %s\n", #test))

enum {
  OK = 0,
  INVALID_VALUE = 1,
  OUT_OF_MEMORY = 2,
  INVALID_DEVICE = 101,
  INVALID_HANDLE = 400,
  NOT_READY = 600,
  NOT_SUPPORTED = 801
};

int cudaMalloc(void** pointer, size_t size);
int cudaFree(void* pointer);
int cudaHostAlloc(void** pointer, size_t size, unsigned flags);
int cudaFreeHost(void* pointer);
int cudaHostRegister(void* pointer, size_t size, unsigned flags);
int cudaHostUnregister(void* pointer);
int cudaMemcpy(void* to, const void* from, size_t size, int direction);
int cudaMemcpyAsync(void* to, const void* from, size_t size, int direction,
                    void* stream);
int cudaMemsetAsync(void* to, int value, size_t size, void* stream);
int cudaStreamCreateWithFlags(void** stream, unsigned flags);
int cudaStreamDestroy(void* stream);
int cudaStreamQuery(void* stream);
int cudaStreamSynchronize(void* stream);
int cudaStreamWaitEvent(void* stream, void* event, unsigned flags);
int cudaLaunchHostFunc(void* stream, void (*function)(void*), void* argument);
int cudaEventCreate(void** event);
int cudaEventDestroy(void* event);
int cudaEventRecord(void* event, void* stream);
int cudaEventQuery(void* event);
int cudaGetLastError(void);
int cudaSetDevice(int device);
int cudaGetDevice(int* device);
int cudaGetDriverEntryPoint(const char* name, void* function,
                            unsigned long long flags, int* status);

// As the kit counts them.
static inline int count_of(const char* kind) {
  char line[512], name[64];
  int count = 0;
  FILE* maps = fopen("/proc/self/maps", "r");
  snprintf(name, sizeof name, "comms-gpu:%s", kind);
  while (fgets(line, sizeof line, maps)) count += strstr(line, name) != NULL;
  fclose(maps);
  return count;
}

#endif
