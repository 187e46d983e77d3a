// AMD's two management libraries, for a device with no link to another.
#include <stdint.h>

#include "gpu/calls.h"
#include "gpu/device.h"

enum { SUCCESS = 0, INVALID_ARGUMENT = 1, NOT_SUPPORTED = 2 };

typedef struct smi_version {
  uint32_t major, minor, patch;
  const char* build;
} smi_version;

static int nothing_to_do(void) { return SUCCESS; }
SERVE(rsmi_init, nothing_to_do);
SERVE(rsmi_shut_down, nothing_to_do);
SERVE(amdsmi_init, nothing_to_do);
SERVE(amdsmi_shut_down, nothing_to_do);

static int version(smi_version* out) {
  *out = (smi_version){7, 0, 0, GPU_NAME};
  return SUCCESS;
}
SERVE(rsmi_version_get, version);
SERVE(amdsmi_get_lib_version, version);

static int status_string(int status, const char** text) {
  *text = status == INVALID_ARGUMENT ? "invalid argument" : "not supported";
  return SUCCESS;
}
SERVE(rsmi_status_string, status_string);
SERVE(amdsmi_status_code_to_string, status_string);

static int device_count(uint32_t* count) {
  *count = 1;
  return SUCCESS;
}
SERVE(rsmi_num_monitor_devices, device_count);

static int pci_id(uint32_t device, uint64_t* id) {
  *id = (uint64_t)gpu_pci_domain() << 32 | (uint64_t)gpu_pci_bus() << 8;
  return device == 0 ? SUCCESS : INVALID_ARGUMENT;
}
SERVE(rsmi_dev_pci_id_get, pci_id);

// The newer library has handles for sockets and processors; here one is both.
static char the_device;

static int check(const void* handle) {
  return handle == &the_device ? SUCCESS : INVALID_ARGUMENT;
}

static int sockets(uint32_t* count, void** handles) {
  if (handles && *count > 0) *handles = &the_device;
  *count = 1;
  return SUCCESS;
}
SERVE(amdsmi_get_socket_handles, sockets);

static int processors(void* socket, uint32_t* count, void** handles) {
  sockets(count, handles);
  return check(socket);
}
SERVE(amdsmi_get_processor_handles, processors);

static int processor_type(void* processor, int* type) {
  enum { GPU = 1 };
  *type = GPU;
  return check(processor);
}
SERVE(amdsmi_get_processor_type, processor_type);

static int processor_at(uint64_t address, void** processor) {
  *processor = &the_device;
  return address == ((uint64_t)gpu_pci_domain() << 16 | (uint64_t)gpu_pci_bus()
                                                            << 8)
             ? SUCCESS
             : INVALID_ARGUMENT;
}
SERVE(amdsmi_get_processor_handle_from_bdf, processor_at);

static int pci_id_of(void* processor, uint64_t* id) {
  pci_id(0, id);
  return check(processor);
}
SERVE(amdsmi_get_gpu_bdf_id, pci_id_of);

typedef struct numbers {
  uint32_t drm_render, drm_card, hsa, hip;
  char uuid[1];
} numbers;

static int numbers_of(void* processor, numbers* out) {
  *out = (numbers){.hip = (uint32_t)gpu_current_device()};
  return check(processor);
}
SERVE(amdsmi_get_gpu_enumeration_info, numbers_of);

// What a real device without these features answers too.
static int lacking(void) { return NOT_SUPPORTED; }
SERVE(rsmi_dev_firmware_version_get, lacking);
SERVE(rsmi_topo_get_link_type, lacking);
SERVE(rsmi_topo_get_link_weight, lacking);
SERVE(rsmi_minmax_bandwidth_get, lacking);
SERVE(amdsmi_get_fw_info, lacking);
SERVE(amdsmi_get_gpu_fabric_info, lacking);
SERVE(amdsmi_topo_get_link_type, lacking);
SERVE(amdsmi_topo_get_link_weight, lacking);
SERVE(amdsmi_get_minmax_bandwidth_between_processors, lacking);
