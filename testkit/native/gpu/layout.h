// The structs that NCCL shares with its kernel, as its own debug information
// lays them out.
#ifndef GPU_LAYOUT_H_
#define GPU_LAYOUT_H_

#include "elf/file.h"

typedef enum layout_item {
#define NEEDED(item, owner, path) item,
#define OPTIONAL NEEDED
#include "gpu/layout.def"
#undef NEEDED
#undef OPTIONAL
  LAYOUT_ITEMS
} layout_item;

// Takes the layouts from a cache, or reads and caches them. Returns NULL, or
// what is wrong as the end of a sentence about the library.
const char* layout_load(const elf_file* library);

bool layout_has(layout_item item);
size_t layout_offset(layout_item member);
size_t layout_bytes(layout_item item);

// An optional member that the library lacks reads as 0.
uint64_t layout_get(const void* owner, layout_item member);
void* layout_pointer(const void* owner, layout_item member);
void layout_set(void* owner, layout_item member, uint64_t value);

#endif
