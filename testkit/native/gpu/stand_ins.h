// Libraries that take the place of the GPU's own. Their exports are derived
// from what the files that use them ask for. What the simulated GPU serves is
// found in libcomms-gpu.so, and all else in them is refused by name.
#ifndef GPU_STAND_INS_H_
#define GPU_STAND_INS_H_

#include "elf/file.h"

// Whether this soname or file name is that of a GPU's library.
bool gpu_is_replaced(const char* soname);

// Whether the symbol is a call of CUDA's or HIP's runtime.
bool gpu_is_runtime_call(const char* symbol);

// These return NULL, or what is wrong as the end of a sentence about the users.
// The first loads those that the user opens itself, and on request those that
// it links; the second writes those that are linked.
const char* gpu_load_stand_ins(const elf_file* user, bool linked);
const char* gpu_write_stand_ins(const elf_file* users, size_t count,
                                const char* directory);

#endif
