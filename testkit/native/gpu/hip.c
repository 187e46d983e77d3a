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

// The limits are an MI210's.
static const struct limit {
  int attribute, value;
  size_t in_hip_5, in_hip_6;             // where the properties have it
} kLimits[] = {{2, 1, 0, 600},           // copy engines
               {3, 1, 388, 400},         // maps host memory
               {4, 1, 0, 684},           // uses the host's pointers to it
               {5, 1700000, 308, 348},   // the clock
               {8, 1, 360, 576},         // concurrent kernels
               {19, 8 << 20, 340, 616},  // the L2 cache
               {23, 9, 328, 360},        // the major version
               {26, 1024, 284, 324},     // a block's size
               {27, 1024, 288, 328},
               {28, 1024, 292, 332},
               {29, INT32_MAX, 296, 336},  // a grid's size
               {30, 65536, 300, 340},
               {31, 65536, 304, 344},
               {56, 1024, 280, 320},       // threads in a block
               {57, 2048, 344, 624},       // and on a processor
               {59, 4096, 316, 612},       // the memory's bus
               {60, 1600000, 312, 608},    // and its clock
               {63, 104, 336, 388},        // processors
               {71, 65536, 272, 304},      // a block's registers
               {74, 65536, 264, 296},      // its shared memory
               {75, 65536, 0, 696},        // and the most that it can ask for
               {76, 65536, 376, 640},      // a processor's
               {83, INT32_MAX, 320, 352},  // constant memory
               {85, 1, 0, 604},            // unified addresses
               {87, 64, 276, 308},         // threads in a warp
               {90, 1, 0, 0},              // registers host memory
               {10002, 65536, 0, 0},       // the same as 76
               {10017, 25000, 0, 0},       // the wall clock
               {0, 0, 0, 0}};

static const int kZeros[] = {
    0,     6,     16,    18,      // ECC, exclusive, integrated, a time limit
    9,     13,    24,    65, 66,  // managed and pageable memory
    10,    11,                    // cooperative launches
    15,    17,         // atomics with the host, a board of several GPUs
    61,    68,         // its minor version, and its PCI device number
    88,    89,    91,  // memory pools, virtual memory
    128,   10005,  // fabric handles, a register that flushes for other devices
    10011, 10013, 10016,  // a large BAR, waits on memory, fine-grained memory
};

static int attribute(int* value, int which, int device) {
  enum { PCI_BUS = 67, PCI_DOMAIN = 69 };
  const struct limit* limit = kLimits;
  while (limit->attribute && limit->attribute != which) limit++;
  bool known = limit->attribute || which == PCI_BUS || which == PCI_DOMAIN;
  for (size_t i = 0; i < sizeof kZeros / sizeof *kZeros; i++)
    known |= kZeros[i] == which;
  if (!known) return gpu_unserved("HIP's device attribute %d", which);
  *value = which == PCI_BUS      ? gpu_pci_bus()
           : which == PCI_DOMAIN ? gpu_pci_domain()
                                 : limit->value;
  return gpu_check_device(device);
}
SERVE(hipDeviceGetAttribute, attribute);

// HIP gives this function a new name whenever its struct changes.
static int properties_of_hip_5(char* out, int device) {
  enum { BYTES = 792, MEMORY_AT = 256, PCI_DOMAIN_AT = 364, PCI_BUS_AT = 368 };
  gpu_begin_properties(out, BYTES, MEMORY_AT);
  for (const struct limit* it = kLimits; it->attribute; it++)
    gpu_set_property(out, it->in_hip_5, it->value);
  gpu_set_property(out, PCI_BUS_AT, gpu_pci_bus());
  gpu_set_property(out, PCI_DOMAIN_AT, gpu_pci_domain());
  return gpu_check_device(device);
}
SERVE(hipGetDeviceProperties, properties_of_hip_5);

static int properties_of_hip_6(char* out, int device) {
  enum { BYTES = 1472, MEMORY_AT = 288, PCI_BUS_AT = 584, PCI_DOMAIN_AT = 592 };
  enum { ARCHITECTURE_AT = 1160 };
  gpu_begin_properties(out, BYTES, MEMORY_AT);
  for (const struct limit* it = kLimits; it->attribute; it++)
    gpu_set_property(out, it->in_hip_6, it->value);
  gpu_set_property(out, PCI_BUS_AT, gpu_pci_bus());
  gpu_set_property(out, PCI_DOMAIN_AT, gpu_pci_domain());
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
