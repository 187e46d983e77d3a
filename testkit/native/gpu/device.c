#include "gpu/device.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "gpu/calls.h"

int gpu_pci_domain(void) { return 0x4000 + (getpid() >> 8); }
int gpu_pci_bus(void) { return getpid() & 0xff; }

bool gpu_is_at(const char* bus_id) {
  char* rest;
  return strtol(bus_id, &rest, 16) == gpu_pci_domain() && *rest == ':' &&
         strtol(rest + 1, NULL, 16) == gpu_pci_bus();
}

void gpu_begin_properties(char* out, size_t bytes, size_t memory_at) {
  size_t memory = GPU_MEMORY_BYTES;
  strcpy(memset(out, 0, bytes), GPU_NAME);
  memcpy(out + memory_at, &memory, sizeof memory);
}

void gpu_set_property(char* out, size_t offset, int value) {
  if (offset) memcpy(out + offset, &value, sizeof value);
}

// Programs choose a device by their place on the host. So the host seems to
// have one for each rank, and whichever a process chooses is its own.
static int devices_of_host(void) {
  const char* ranks = getenv("COMMS_LOCAL_SIZE");
  long count = ranks ? strtol(ranks, NULL, 10) : 1;
  return count > 1 && count <= 256 ? (int)count : 1;
}

static int chosen = -1;

int gpu_check_device(int device) {
  return gpu_result(device == 0 || (device > 0 && device < devices_of_host())
                        ? GPU_OK
                        : GPU_INVALID_DEVICE);
}

static int set_device(int device) {
  int before = -1;
  if (gpu_check_device(device)) return GPU_INVALID_DEVICE;
  __atomic_compare_exchange_n(&chosen, &before, device, false, __ATOMIC_RELAXED,
                              __ATOMIC_RELAXED);
  return before < 0 || before == device
             ? GPU_OK
             : gpu_unserved("a second device in one process");
}
SERVE_CUDA_AND_HIP(SetDevice, set_device);

int gpu_current_device(void) {
  int device = __atomic_load_n(&chosen, __ATOMIC_RELAXED);
  return device < 0 ? 0 : device;
}

static int current_device(int* device) {
  *device = gpu_current_device();
  return GPU_OK;
}
SERVE_CUDA_AND_HIP(GetDevice, current_device);
SERVE(cuCtxGetDevice, current_device);

static int device_count(int* count) {
  *count = devices_of_host();
  return GPU_OK;
}
SERVE_CUDA_AND_HIP(GetDeviceCount, device_count);

static int device_with_number(int* device, int number) {
  *device = number;
  return gpu_check_device(number);
}
SERVE(cuDeviceGet, device_with_number);
SERVE(hipDeviceGet, device_with_number);

static int current_context(void** context) {
  static char the_context;
  *context = &the_context;
  return GPU_OK;
}
SERVE(cuCtxGetCurrent, current_context);
SERVE(hipCtxGetCurrent, current_context);

static int bus_id(char* text, int size, int device) {
  snprintf(text, (size_t)size, "%04X:%02X:00.0", gpu_pci_domain(),
           gpu_pci_bus());
  return gpu_check_device(device);
}
SERVE_CUDA_AND_HIP(DeviceGetPCIBusId, bus_id);

static int device_at(int* device, const char* text) {
  *device = gpu_current_device();
  return gpu_result(gpu_is_at(text) ? GPU_OK : GPU_INVALID_DEVICE);
}
SERVE_CUDA_AND_HIP(DeviceGetByPCIBusId, device_at);

// Processes of different hosts can have one id, so the host's name is mixed in.
static int uuid(unsigned char bytes[16], int device) {
  char host[256] = "";
  pid_t process = getpid();
  gethostname(host, sizeof host - 1);
  memset(bytes, 0, 16);
  for (size_t i = 0; host[i]; i++) {
    bytes[4 + i % 12] = (unsigned char)(bytes[4 + i % 12] * 31 + host[i]);
  }
  memcpy(bytes, &process, 4);
  return gpu_check_device(device);
}
SERVE(cuDeviceGetUuid, uuid);
SERVE(hipDeviceGetUuid, uuid);

static int can_access_peer(int* can) {
  *can = 0;
  return GPU_OK;
}
SERVE_CUDA_AND_HIP(DeviceCanAccessPeer, can_access_peer);

// These size a kernel's stack and shared memory, and the stand-in needs
// neither.
static int accept_limit(void) { return GPU_OK; }
SERVE_CUDA_AND_HIP(DeviceSetLimit, accept_limit);
SERVE_CUDA_AND_HIP(FuncSetAttribute, accept_limit);
