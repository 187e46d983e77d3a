// AMD's management library, for a device with no link to another.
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

static int version(smi_version* out) {
  *out = (smi_version){7, 0, 0, GPU_NAME};
  return SUCCESS;
}
SERVE(rsmi_version_get, version);

static int status_string(int status, const char** text) {
  *text = status == INVALID_ARGUMENT ? "invalid argument" : "not supported";
  return SUCCESS;
}
SERVE(rsmi_status_string, status_string);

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

// What a real device without these features answers too.
static int lacking(void) { return NOT_SUPPORTED; }
SERVE(rsmi_dev_firmware_version_get, lacking);
SERVE(rsmi_topo_get_link_type, lacking);
SERVE(rsmi_topo_get_link_weight, lacking);
SERVE(rsmi_minmax_bandwidth_get, lacking);
