// The one device that each process has.
#ifndef GPU_DEVICE_H_
#define GPU_DEVICE_H_

#include <stdbool.h>
#include <stddef.h>

#define GPU_NAME "comms simulated GPU"
#define GPU_MEMORY_BYTES ((size_t)16 << 30)

enum {
  GPU_MAJOR = 8,
  GPU_MINOR = 0,
  GPU_PROCESSORS = 108,
  GPU_SHARED_BYTES = 166912
};

// Its PCI address, which no real device and no other process of the host has.
int gpu_pci_domain(void);
int gpu_pci_bus(void);
bool gpu_is_at(const char* bus_id);

// Zeroes a struct of properties, and sets the name and the memory's size.
void gpu_begin_properties(char* out, size_t bytes, size_t memory_at);

// The member is an int or a size_t. An offset of 0 says that there is none.
void gpu_set_property(char* out, size_t offset, int value);

int gpu_current_device(void);

// The result code for a call about this device number.
int gpu_check_device(int device);

#endif
