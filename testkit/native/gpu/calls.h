// The calls that the simulated GPU serves, and how it refuses the others.
#ifndef GPU_CALLS_H_
#define GPU_CALLS_H_

#include "elf/stubs.h"
#include "gpu/comms_gpu.h"

// CUDA's runtime, its driver and HIP agree on these.
enum {
  GPU_OK = 0,
  GPU_INVALID_VALUE = 1,
  GPU_OUT_OF_MEMORY = 2,
  GPU_INVALID_DEVICE = 101,
  GPU_INVALID_HANDLE = 400,
  GPU_NOT_READY = 600,
  GPU_LAUNCH_FAILED = 719,
  GPU_NOT_SUPPORTED = 801,
};

typedef struct gpu_call {
  const char* name;
  elf_function function;
} gpu_call;

// Exports a function under that name, and lists it for gpu_served.
#define SERVE(name, function)                                     \
  extern __typeof__(function) name COMMS_GPU_EXPORT               \
      __attribute__((alias(#function)));                          \
  static const gpu_call listed_##name                             \
      __attribute__((used, section("gpu_calls"), aligned(8))) = { \
          #name, (elf_function)function}

#define SERVE_CUDA_AND_HIP(name, function) \
  SERVE(cuda##name, function);             \
  SERVE(hip##name, function)

// NULL if the call has no stand-in.
elf_function gpu_served(const char* name);

// Returns the code, and keeps it as this thread's last error if it is one.
int gpu_result(int code);

// Both end the scenario as the kit's error, and return GPU_NOT_SUPPORTED. The
// text of the first says what is not served; that of the second is a sentence.
int gpu_unserved(const char* format, ...) __attribute__((format(printf, 1, 2)));
int gpu_trouble(const char* format, ...) __attribute__((format(printf, 1, 2)));

// For the simulation's own records; the process ends if there is no memory.
void* gpu_heap(size_t bytes);
char* gpu_copy_of(const char* text);  // never freed

#endif
