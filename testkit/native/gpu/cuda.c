// What only CUDA has, or has in a form of its own.
#include <pthread.h>
#include <string.h>

#include "gpu/calls.h"
#include "gpu/device.h"
#include "gpu/kernel.h"
#include "gpu/nccl.h"

enum { CUDA_VERSION = 12090 };

static int version(int* number) {
  *number = CUDA_VERSION;
  return GPU_OK;
}
SERVE(cudaDriverGetVersion, version);
SERVE(cudaRuntimeGetVersion, version);
SERVE(cuDriverGetVersion, version);

#define NOWHERE 0, LAYOUT_ITEMS
#define AT_START(offset) offset, LAYOUT_ITEMS

// The limits are an A100's. Up to the grid's size, all releases of CUDA have
// the same properties.
static const struct limit {
  int attribute, value;
  size_t in_cuda_12;  // where the properties have it
  layout_item in_nccl;
} kLimits[] = {
    {1, 1024, AT_START(320)},  // threads in a block
    {2, 1024, AT_START(324)},  // a block's size
    {3, 1024, AT_START(328)},
    {4, 64, AT_START(332)},
    {5, INT32_MAX, AT_START(336)},  // a grid's size
    {6, 65535, AT_START(340)},
    {7, 65535, AT_START(344)},
    {8, 49152, AT_START(296)},  // a block's shared memory
    {9, 65536, 352, PROPERTIES_CONSTANT_BYTES},
    {10, 32, AT_START(308)},         // threads in a warp
    {11, INT32_MAX, AT_START(312)},  // a copy's pitch
    {12, 65536, AT_START(304)},      // a block's registers
    {13, 1410000, 348, PROPERTIES_CLOCK},
    {16, GPU_PROCESSORS, 388, PROPERTIES_PROCESSORS},
    {19, 1, 400, PROPERTIES_MAPS_HOST_MEMORY},
    {31, 1, 576, PROPERTIES_CONCURRENT_KERNELS},
    {36, 1215000, 608, PROPERTIES_MEMORY_CLOCK},
    {37, 5120, 612, PROPERTIES_BUS_WIDTH},
    {38, 40 << 20, 616, PROPERTIES_L2_BYTES},
    {39, 2048, 624, PROPERTIES_PROCESSOR_THREADS},
    {40, 1, 600, PROPERTIES_COPY_ENGINES},
    {41, 1, 604, PROPERTIES_UNIFIED_ADDRESSES},
    {75, GPU_MAJOR, 360, PROPERTIES_MAJOR},
    {76, GPU_MINOR, 364, PROPERTIES_MINOR},
    {81, 167936, 640, PROPERTIES_PROCESSOR_SHARED_BYTES},
    {82, 65536, 648, PROPERTIES_PROCESSOR_REGISTERS},
    {91, 1, 684, PROPERTIES_USES_HOST_POINTERS},
    {97, GPU_SHARED_BYTES, 696, PROPERTIES_MOST_SHARED_BYTES},
    {99, 1, NOWHERE},   // registers host memory
    {102, 1, NOWHERE},  // virtual memory
    {106, 32, 712, PROPERTIES_PROCESSOR_BLOCKS},
    {110, 1, NOWHERE},  // RDMA on it, without which 2.22 does not use it
    {0, 0, NOWHERE}};

static const int kZeros[] = {
    17,  18,  20,  32,  35,   // a time limit, integrated, exclusive, ECC, TCC
    34,  134,                 // its PCI device number, and its host's NUMA node
    83,  88,  89,  100, 101,  // managed and pageable memory
    84,  85,  86,             // a board of several GPUs, atomics with the host
    92,  93,  94,  98,  122, 123,  // a stream's memory operations
    95,  96,  120,                 // cooperative launches, clusters
    103, 104, 105, 125, 128,       // handles for other processes
    115, 119,                      // memory pools
    116, 117, 118, 124,            // GPUDirect RDMA, DMA-BUF
    130, 132, 133,                 // NUMA, multicast, MPS
    141, 142, 143,                 // virtual memory and pools on the host
};

static int attribute(int* value, int which, int device) {
  enum { PCI_BUS = 33, PCI_DOMAIN = 50 };
  const struct limit* limit = kLimits;
  while (limit->attribute && limit->attribute != which) limit++;
  bool known = limit->attribute || which == PCI_BUS || which == PCI_DOMAIN;
  for (size_t i = 0; i < sizeof kZeros / sizeof *kZeros; i++)
    known |= kZeros[i] == which;
  if (!known) return gpu_unserved("CUDA's device attribute %d", which);
  *value = which == PCI_BUS      ? gpu_pci_bus()
           : which == PCI_DOMAIN ? gpu_pci_domain()
                                 : limit->value;
  return gpu_check_device(device);
}
SERVE(cudaDeviceGetAttribute, attribute);
SERVE(cuDeviceGetAttribute, attribute);

enum { CUDA_12_PROPERTIES_BYTES = 1032, MEMORY_AT = 288 };

static int properties_of_cuda_12(char* out, int device) {
  enum { PCI_BUS_AT = 584, PCI_DOMAIN_AT = 592 };
  gpu_begin_properties(out, CUDA_12_PROPERTIES_BYTES, MEMORY_AT);
  for (const struct limit* it = kLimits; it->attribute; it++)
    gpu_set_property(out, it->in_cuda_12, it->value);
  gpu_set_property(out, PCI_BUS_AT, gpu_pci_bus());
  gpu_set_property(out, PCI_DOMAIN_AT, gpu_pci_domain());
  return gpu_check_device(device);
}
SERVE(cudaGetDeviceProperties_v2, properties_of_cuda_12);

// CUDA 11 and 13 have this name for different structs. The caller is taken to
// have NCCL's, unless that is CUDA 12's, which it cannot have.
static int properties(char* out, int device) {
  if (!gpu_the_nccl() || !layout_has(PROPERTIES) ||
      (layout_bytes(PROPERTIES) == CUDA_12_PROPERTIES_BYTES &&
       !gpu_is_in_nccl(__builtin_return_address(0)))) {
    return gpu_unserved(
        "cudaGetDeviceProperties without an NCCL for the same major release of "
        "CUDA, which describes its struct");
  }
  gpu_begin_properties(out, layout_bytes(PROPERTIES), MEMORY_AT);
  for (const struct limit* it = kLimits; it->attribute; it++) {
    if (it->in_nccl == LAYOUT_ITEMS) {
      gpu_set_property(out, it->in_cuda_12, it->value);
    } else {
      layout_set(out, it->in_nccl, (uint64_t)it->value);
    }
  }
  layout_set(out, PROPERTIES_PCI_BUS, (uint64_t)gpu_pci_bus());
  layout_set(out, PROPERTIES_PCI_DOMAIN, (uint64_t)gpu_pci_domain());
  return gpu_check_device(device);
}
SERVE(cudaGetDeviceProperties, properties);

static int function_attributes(void* out, const void* kernel) {
  if (!gpu_is_in_nccl(kernel))
    return gpu_unserved("cudaFuncGetAttributes of a kernel that is not NCCL's");
  memset(out, 0, layout_bytes(FUNCTION_ATTRIBUTES));
  return GPU_OK;
}
SERVE(cudaFuncGetAttributes, function_attributes);

// NCCL asks for many functions that it never calls, so every name is found.
static int find_driver_function(const char* name, void** function) {
  static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
  elf_function served = gpu_served(name);
  memcpy(function, &served, sizeof served);
  if (served) return GPU_OK;
  pthread_mutex_lock(&lock);
  *function = elf_new_stub((elf_function)comms_gpu_unserved, gpu_copy_of(name));
  pthread_mutex_unlock(&lock);
  return *function
             ? GPU_OK
             : gpu_trouble("the simulated GPU cannot make memory executable");
}

// Before CUDA 12 there is no last argument.
static int entry_point(const char* name, void** function,
                       unsigned long long flags, int* status) {
  (void)flags;
  const gpu_nccl* nccl = gpu_the_nccl();
  if (nccl && nccl->has_cuda_12 && status) *status = 0;
  return find_driver_function(name, function);
}
SERVE(cudaGetDriverEntryPoint, entry_point);

static int entry_point_by_version(const char* name, void** function,
                                  unsigned wanted, unsigned long long flags,
                                  int* status) {
  (void)wanted, (void)flags;
  if (status) *status = 0;
  return find_driver_function(name, function);
}
SERVE(cudaGetDriverEntryPointByVersion, entry_point_by_version);

static int function_of_symbol(const void** function, const void* symbol) {
  *function = symbol;
  return GPU_OK;
}
SERVE(cudaGetFuncBySymbol, function_of_symbol);

typedef struct launch_config {
  unsigned grid[3], block[3], shared_bytes;
  void* stream;
  void* attributes;
  unsigned attribute_count;
} launch_config;

static int launch(const launch_config* config, const void* kernel,
                  void** parameters, void** extra) {
  enum { END, BUFFER, BUFFER_SIZE };
  const void* arguments = NULL;
  size_t size = 0;
  for (; extra && (uintptr_t)extra[0] != END; extra += 2) {
    if ((uintptr_t)extra[0] == BUFFER) arguments = extra[1];
    if ((uintptr_t)extra[0] == BUFFER_SIZE) size = *(size_t*)extra[1];
  }
  if (parameters || !arguments || !gpu_kernel_name(kernel)) {
    return gpu_unserved("a kernel other than NCCL's ncclDevKernel");
  }
  if (config->attribute_count > 0)
    return gpu_unserved("cuLaunchKernelEx with launch attributes");
  return gpu_launch(config->stream, arguments, size);
}
SERVE(cuLaunchKernelEx, launch);

static int own_kernel(void) { return gpu_unserved("a program's own kernels"); }
SERVE(cudaLaunchKernel, own_kernel);
SERVE(__cudaPushCallConfiguration, own_kernel);
SERVE(__hipPushCallConfiguration, own_kernel);

// A module's code is never run, so there is nothing to register.
static void** register_code(void) {
  static void* module;
  return &module;
}
SERVE(__cudaRegisterFatBinary, register_code);
SERVE(__cudaRegisterFatBinaryEnd, register_code);
SERVE(__cudaRegisterFunction, register_code);
SERVE(__cudaRegisterVar, register_code);
SERVE(__cudaUnregisterFatBinary, register_code);
SERVE(__hipRegisterFatBinary, register_code);
SERVE(__hipRegisterFunction, register_code);
SERVE(__hipRegisterVar, register_code);
SERVE(__hipUnregisterFatBinary, register_code);
