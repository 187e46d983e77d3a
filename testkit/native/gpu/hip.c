// What only HIP and the libraries below it have, or have in a form of their
// own.
#include <stdint.h>
#include <string.h>

#include "gpu/calls.h"
#include "gpu/device.h"
#include "gpu/streams.h"

enum { ROCM_MAJOR = 7, ROCM_MINOR = 2 };

static bool drops_launches;

static int version(int* number) {
  *number = ROCM_MAJOR * 10000000 + ROCM_MINOR * 100000;
  return GPU_OK;
}
SERVE(hipRuntimeGetVersion, version);
SERVE(hipDriverGetVersion, version);

static int rocm_version(unsigned* major, unsigned* minor, unsigned* patch) {
  *major = ROCM_MAJOR;
  *minor = ROCM_MINOR;
  *patch = 0;
  return 0;
}
SERVE(getROCmVersion, rocm_version);

// The device lacks every feature that is not listed.
static int attribute(int* value, int which, int device) {
  enum { WARP_SIZE = 87 };
  *value = which == WARP_SIZE ? 64 : 0;
  return gpu_check_device(device);
}
SERVE(hipDeviceGetAttribute, attribute);

// HIP gives this function a new name whenever its struct changes.
static int properties_of_hip_5(char* out, int device) {
  enum { BYTES = 792 };
  strcpy(memset(out, 0, BYTES), GPU_NAME);
  return gpu_check_device(device);
}
SERVE(hipGetDeviceProperties, properties_of_hip_5);

static int properties_of_hip_6(char* out, int device) {
  enum { BYTES = 1472, ARCHITECTURE_AT = 1160 };
  strcpy(memset(out, 0, BYTES), GPU_NAME);
  strcpy(out + ARCHITECTURE_AT, "gfx90a");
  return gpu_check_device(device);
}
SERVE(hipGetDevicePropertiesR0600, properties_of_hip_6);

static int function_attributes(void* out) {
  enum { BYTES = 56 };
  memset(out, 0, BYTES);
  return GPU_OK;
}
SERVE(hipFuncGetAttributes, function_attributes);

void comms_gpu_drop_launches(void) { drops_launches = true; }

static int launch(void) {
  return drops_launches ? GPU_OK
                        : gpu_unserved(
                              "RCCL's kernels, so no collective, send or "
                              "receive moves data");
}
SERVE(hipLaunchKernel, launch);
SERVE(hipExtLaunchKernel, launch);
SERVE(hipModuleLaunchKernel, launch);
SERVE(hipExtModuleLaunchKernel, launch);

typedef struct callback {
  gpu_work work;
  void (*function)(void* stream, int status, void* argument);
  void *stream, *argument;
} callback;

static gpu_progress advance_callback(gpu_work* work) {
  callback* it = (callback*)work;
  it->function(it->stream, GPU_OK, it->argument);
  return GPU_DONE;
}

static int add_callback(void* stream, void (*function)(void*, int, void*),
                        void* argument) {
  gpu_queue* queue = gpu_queue_of(stream);
  if (!queue) return gpu_result(GPU_INVALID_HANDLE);
  callback* it = gpu_heap(sizeof *it);
  *it = (callback){{advance_callback, NULL}, function, stream, argument};
  gpu_enqueue(queue, &it->work);
  return GPU_OK;
}
SERVE(hipStreamAddCallback, add_callback);

// HSA has nothing to start, and no profiler listens.
static int nothing_to_do(void) { return 0; }
SERVE(hsa_init, nothing_to_do);
SERVE(rocprofiler_register_library_api_table, nothing_to_do);
SERVE(roctxMarkA, nothing_to_do);
SERVE(roctxRangePushA, nothing_to_do);
SERVE(roctxRangePop, nothing_to_do);

static int system_info(int which, void* value) {
  enum { MAJOR = 0, MINOR = 1, HAS_DMA_BUF = 0x204 };
  if (which == MAJOR || which == MINOR) {
    *(uint16_t*)value = 1;
  } else if (which == HAS_DMA_BUF) {
    *(bool*)value = false;
  } else {
    return gpu_unserved("hsa_system_get_info of attribute %#x",
                        (unsigned)which);
  }
  return 0;
}
SERVE(hsa_system_get_info, system_info);
