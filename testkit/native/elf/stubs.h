// x86-64 code that leads one function to another, with no compiler.
#ifndef ELF_STUBS_H_
#define ELF_STUBS_H_

#include <stdbool.h>
#include <stddef.h>

typedef void (*elf_function)(void);

enum { ELF_STUB_BYTES = 22 };

// Overwrites the start of a function with a jump. If there is an argument, it
// replaces the first one of each call.
bool elf_redirect(void* function, elf_function target, const void* argument);

// The same in new memory, which is never freed. Not thread-safe.
void* elf_new_stub(elf_function target, const void* argument);

// A shared library each of whose functions calls the handler with its own name.
typedef struct elf_stub_library {
  const char* soname;
  const char* needed;  // has the handler
  const char* handler;
  const char** functions;
  size_t function_count;
  const char** versions;  // each function passes for any of them
  size_t version_count;
} elf_stub_library;

bool elf_write_stub_library(const elf_stub_library* library, int fd);

#endif
