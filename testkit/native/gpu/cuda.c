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

// The device lacks every feature that is not listed.
static int attribute(int* value, int which, int device) {
  switch (which) {
    case 10:
      *value = 32;
      break;  // threads in a warp
    case 16:
      *value = GPU_PROCESSORS;
      break;
    case 33:
      *value = gpu_pci_bus();
      break;
    case 50:
      *value = gpu_pci_domain();
      break;
    case 75:
      *value = GPU_MAJOR;
      break;
    case 76:
      *value = GPU_MINOR;
      break;
    case 97:
      *value = GPU_SHARED_BYTES;
      break;
    case 102:  // virtual memory
    case 110:
      *value = 1;
      break;  // RDMA on it, without which 2.22 does not use it
    default:
      *value = 0;
  }
  return gpu_check_device(device);
}
SERVE(cudaDeviceGetAttribute, attribute);
SERVE(cuDeviceGetAttribute, attribute);

// The struct grows with CUDA. Other callers than NCCL may have a shorter one,
// so they get only its old start.
static int properties(char* out, int device) {
  const gpu_nccl* nccl = gpu_the_nccl();
  if (!nccl || !layout_has(PROPERTIES)) {
    return gpu_unserved(
        "cudaGetDeviceProperties without an NCCL that describes its struct");
  }
  bool from_nccl = gpu_is_in_nccl(__builtin_return_address(0));
  memset(out, 0,
         from_nccl ? layout_bytes(PROPERTIES)
                   : layout_offset(PROPERTIES_PCI_DOMAIN));
  strcpy(out + layout_offset(PROPERTIES_NAME), GPU_NAME);
  layout_set(out, PROPERTIES_MEMORY, GPU_MEMORY_BYTES);
  layout_set(out, PROPERTIES_MAJOR, GPU_MAJOR);
  layout_set(out, PROPERTIES_MINOR, GPU_MINOR);
  layout_set(out, PROPERTIES_PROCESSORS, GPU_PROCESSORS);
  layout_set(out, PROPERTIES_PCI_BUS, (uint64_t)gpu_pci_bus());
  layout_set(out, PROPERTIES_PCI_DOMAIN, (uint64_t)gpu_pci_domain());
  return gpu_check_device(device);
}
SERVE(cudaGetDeviceProperties, properties);
SERVE(cudaGetDeviceProperties_v2, properties);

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
