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

int gpu_check_device(int device) {
  return gpu_result(device == 0 ? GPU_OK : GPU_INVALID_DEVICE);
}

// A program that takes its device's number from its rank is not at fault.
static int set_device(int device) {
  return device <= 0
             ? gpu_check_device(device)
             : gpu_unserved("device %d: each process has one device, number 0",
                            device);
}
SERVE_CUDA_AND_HIP(SetDevice, set_device);

static int current_device(int* device) {
  *device = 0;
  return GPU_OK;
}
SERVE_CUDA_AND_HIP(GetDevice, current_device);
SERVE(cuCtxGetDevice, current_device);

static int device_count(int* count) {
  *count = 1;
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
  *device = 0;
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
