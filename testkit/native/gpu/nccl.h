// What the simulated GPU knows of the NCCL in this process.
#ifndef GPU_NCCL_H_
#define GPU_NCCL_H_

#include "gpu/layout.h"

typedef struct gpu_nccl {
  int (*get_version)(int* code);
  bool has_cuda_12;
} gpu_nccl;

// What a batch of work asks for, in NCCL's own words.
typedef struct gpu_function {
  char collective[32];
  char type[16];  // empty, like the reduction, if the collective only copies
  const char *reduction, *algorithm, *protocol;
} gpu_function;

// These return NULL, or what is wrong as the end of a sentence about the
// library. The first also loads its layouts.
const char* gpu_check_nccl(const elf_file* library);
const char* gpu_adopt_nccl(const elf_file* library, char* base);

// NULL until one has been adopted.
const gpu_nccl* gpu_the_nccl(void);
bool gpu_is_in_nccl(const void* address);

// Such as "AllReduce_f32_RING"; NULL unless it is a ncclDevKernel.
const char* gpu_kernel_name(const void* kernel);
gpu_function gpu_function_with_id(size_t id);

#endif
