// Finds the members of structs in a file's debug information.
#ifndef ELF_MEMBERS_H_
#define ELF_MEMBERS_H_

#include "elf/file.h"

typedef struct elf_place {
  uint32_t bit_offset;
  uint32_t bits;  // of an array, those of one element; 0 if it was not found
} elf_place;

typedef struct elf_member {
  const char* owner;  // a struct outside any namespace
  const char* path;   // such as "ring.next"; empty for the whole struct
} elf_member;

// Fills in one place for each member. Returns NULL, or what is wrong as the end
// of a sentence about the file.
const char* elf_find_members(const elf_file* file, const elf_member* members,
                             size_t count, elf_place* places);

#endif
