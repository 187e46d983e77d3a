// NVIDIA's management library, for a device with no NVLink and no fabric.
#include "gpu/calls.h"
#include "gpu/device.h"

enum { SUCCESS = 0, INVALID_ARGUMENT = 2, NOT_SUPPORTED = 3, NOT_FOUND = 6 };

static char the_device;

static int nothing_to_do(void) { return SUCCESS; }
SERVE(nvmlInit, nothing_to_do);
SERVE(nvmlInit_v2, nothing_to_do);
SERVE(nvmlShutdown, nothing_to_do);

static const char* error_string(int code) {
  return code == NOT_FOUND          ? "Not Found"
         : code == INVALID_ARGUMENT ? "Invalid Argument"
                                    : "Not Supported";
}
SERVE(nvmlErrorString, error_string);

static int device_count(unsigned* count) {
  *count = 1;
  return SUCCESS;
}
SERVE(nvmlDeviceGetCount, device_count);
SERVE(nvmlDeviceGetCount_v2, device_count);

static int device_with_index(unsigned index, void** device) {
  *device = &the_device;
  return index == 0 ? SUCCESS : INVALID_ARGUMENT;
}
SERVE(nvmlDeviceGetHandleByIndex, device_with_index);
SERVE(nvmlDeviceGetHandleByIndex_v2, device_with_index);

static int device_at(const char* bus_id, void** device) {
  *device = &the_device;
  return gpu_is_at(bus_id) ? SUCCESS : NOT_FOUND;
}
SERVE(nvmlDeviceGetHandleByPciBusId, device_at);
SERVE(nvmlDeviceGetHandleByPciBusId_v2, device_at);

static int index_of(void* device, unsigned* index) {
  *index = 0;
  return device == &the_device ? SUCCESS : INVALID_ARGUMENT;
}
SERVE(nvmlDeviceGetIndex, index_of);

static int compute_capability(void* device, int* major, int* minor) {
  *major = GPU_MAJOR;
  *minor = GPU_MINOR;
  return device == &the_device ? SUCCESS : INVALID_ARGUMENT;
}
SERVE(nvmlDeviceGetCudaComputeCapability, compute_capability);

static int peer_status(void* one, void* other, int capability, int* status) {
  enum { PEERS_NOT_SUPPORTED = 5 };
  (void)capability;
  *status = PEERS_NOT_SUPPORTED;
  return one == &the_device && other == &the_device ? SUCCESS
                                                    : INVALID_ARGUMENT;
}
SERVE(nvmlDeviceGetP2PStatus, peer_status);

static int link_generation(void* device, unsigned* generation) {
  *generation = 4;
  return device == &the_device ? SUCCESS : INVALID_ARGUMENT;
}
SERVE(nvmlDeviceGetCurrPcieLinkGeneration, link_generation);

static int link_width(void* device, unsigned* lanes) {
  *lanes = 16;
  return device == &the_device ? SUCCESS : INVALID_ARGUMENT;
}
SERVE(nvmlDeviceGetCurrPcieLinkWidth, link_width);

// What a real device without these features answers too.
static int lacking(void) { return NOT_SUPPORTED; }
SERVE(nvmlDeviceGetNvLinkState, lacking);
SERVE(nvmlDeviceGetNvLinkRemotePciInfo, lacking);
SERVE(nvmlDeviceGetNvLinkCapability, lacking);
SERVE(nvmlDeviceGetFieldValues, lacking);
SERVE(nvmlDeviceGetGpuFabricInfoV, lacking);
SERVE(nvmlDeviceGetPlatformInfo, lacking);
SERVE(nvmlDeviceGetPciInfo_v3, lacking);
SERVE(nvmlDeviceGetPciInfoExt, lacking);
SERVE(nvmlDeviceGetPcieLinkMaxSpeed, lacking);

SERVE(nvmlSystemGetConfComputeState, lacking);
SERVE(nvmlSystemGetConfComputeSettings, lacking);
