#include "elf/stubs.h"

#include <stdint.h>
#include <string.h>
#include <sys/mman.h>

enum { PAGE = 4096 };

bool elf_redirect(void* function, elf_function target, const void* argument) {
  unsigned char code[ELF_STUB_BYTES] = {
      0x48, 0xbf, 0, 0, 0, 0, 0, 0, 0, 0,  // mov rdi, argument
      0x48, 0xb8, 0, 0, 0, 0, 0, 0, 0, 0,  // mov rax, target
      0xff, 0xe0};                         // jmp rax
  memcpy(code + 2, &argument, 8);
  memcpy(code + 12, &target, 8);
  size_t skipped = argument ? 0 : 10;
  char* page = (char*)((uintptr_t)function & ~(uintptr_t)(PAGE - 1));
  size_t span = (size_t)((char*)function - page) + sizeof code - skipped;
  // Other threads may be running the neighbours on that page.
  if (mprotect(page, span, PROT_READ | PROT_WRITE | PROT_EXEC) != 0)
    return false;
  memcpy(function, code + skipped, sizeof code - skipped);
  return mprotect(page, span, PROT_READ | PROT_EXEC) == 0;
}

void* elf_new_stub(elf_function target, const void* argument) {
  static char* page;
  static size_t used;
  if (!page || used + ELF_STUB_BYTES > PAGE) {
    char* fresh =
        mmap(NULL, PAGE, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (fresh == MAP_FAILED) return NULL;
    page = fresh;
    used = 0;
  }
  char* stub = page + used;
  used += ELF_STUB_BYTES;
  return elf_redirect(stub, target, argument) ? stub : NULL;
}
