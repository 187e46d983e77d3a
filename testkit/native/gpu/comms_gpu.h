// What libcomms-gpu.so offers to the kit's own programs. Everyone else sees
// only CUDA, HIP and the management libraries in it.
#ifndef GPU_COMMS_GPU_H_
#define GPU_COMMS_GPU_H_

#include <stdbool.h>
#include <stddef.h>

#define COMMS_GPU_EXPORT __attribute__((visibility("default")))

// Loads NCCL or RCCL onto the simulated GPU. Returns its handle; or NULL, and
// what is wrong as the end of a sentence about the library.
COMMS_GPU_EXPORT void* comms_gpu_load(const char* path, bool* is_rccl,
                                      const char** problem);

// Prepares for programs that are made of these files: writes into the directory
// a stand-in for each GPU library that they link, and caches NCCL's layouts.
// Returns NULL; or what is wrong, and the file that it is wrong with.
COMMS_GPU_EXPORT const char* comms_gpu_prepare(const char* const* paths,
                                               size_t count,
                                               const char* directory,
                                               const char** culprit);

// RCCL's kernels cannot run, so a launch is an error. A program that never
// looks at an operation's result can have the launches dropped instead.
COMMS_GPU_EXPORT void comms_gpu_drop_launches(void);

// Tells the kit of a call that has no stand-in, and returns an error code.
COMMS_GPU_EXPORT int comms_gpu_unserved(const char* call);

// CUDA's own, for the rank program's streams.
int cudaStreamCreateWithFlags(void** stream, unsigned flags);
int cudaStreamQuery(void* stream);

#endif
