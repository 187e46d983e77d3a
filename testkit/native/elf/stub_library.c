// The file has a page of data, with the headers and the handler's address, and
// after it the tables and the code. Offsets in the file equal addresses.
#include <elf.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "elf/stubs.h"

enum { PAGE = 4096, CODE_BYTES = 16, FIRST_FUNCTION = 2, DYNAMIC_ENTRIES = 14 };

typedef struct first_page {
  Elf64_Ehdr header;
  Elf64_Phdr segments[4];
  Elf64_Dyn dynamic[DYNAMIC_ENTRIES];
  Elf64_Rela relocation;
  Elf64_Addr handler;
} first_page;

typedef struct version {
  Elf64_Verdef definition;
  Elf64_Verdaux name;
} version;

// Where the tables lie.
typedef struct image {
  unsigned char* bytes;
  size_t symbols, code, versions, hash, symbol_versions, names, end;
} image;

static Elf64_Word add_name(image* out, const char* name) {
  size_t at = out->end;
  memcpy(out->bytes + at, name, strlen(name) + 1);
  out->end += strlen(name) + 1;
  return (Elf64_Word)(at - out->names);
}

static Elf64_Word hash_of(const char* name) {
  Elf64_Word hash = 0;
  for (; *name; name++) {
    hash = (hash << 4) + (unsigned char)*name;
    hash = (hash ^ (hash & 0xf0000000) >> 24) & 0x0fffffff;
  }
  return hash;
}

static void put_distance(image* out, size_t at, size_t target) {
  int32_t distance = (int32_t)((int64_t)target - (int64_t)(at + 4));
  memcpy(out->bytes + at, &distance, 4);
}

static void put_symbols(image* out, const elf_stub_library* library) {
  Elf64_Sym* symbols = (Elf64_Sym*)(out->bytes + out->symbols);
  Elf64_Half* versions = (Elf64_Half*)(out->bytes + out->symbol_versions);
  Elf64_Word* hash = (Elf64_Word*)(out->bytes + out->hash);
  Elf64_Word count = (Elf64_Word)(FIRST_FUNCTION + library->function_count);
  // One bucket, whose chain runs from the last symbol down to the first.
  hash[0] = 1;
  hash[1] = count;
  hash[2] = count - 1;
  for (Elf64_Word i = 1; i < count; i++) {
    hash[3 + i] = i - 1;
    versions[i] = VER_NDX_GLOBAL;
    symbols[i].st_info = ELF64_ST_INFO(STB_GLOBAL, STT_FUNC);
  }
  symbols[1].st_name = add_name(out, library->handler);
  for (size_t i = 0; i < library->function_count; i++) {
    Elf64_Sym* symbol = &symbols[FIRST_FUNCTION + i];
    size_t code = out->code + i * CODE_BYTES;
    symbol->st_name = add_name(out, library->functions[i]);
    symbol->st_shndx = 1;
    symbol->st_value = code;
    memcpy(out->bytes + code, "\x48\x8d\x3d", 3);  // lea rdi, [name]
    put_distance(out, code + 3, out->names + symbol->st_name);
    memcpy(out->bytes + code + 7, "\xff\x25", 2);  // jmp [handler]
    put_distance(out, code + 9, offsetof(first_page, handler));
  }
}

static void put_versions(image* out, const elf_stub_library* library) {
  version* versions = (version*)(out->bytes + out->versions);
  for (size_t i = 0; i <= library->version_count; i++) {
    const char* name = i == 0 ? library->soname : library->versions[i - 1];
    versions[i] =
        (version){{.vd_version = VER_DEF_CURRENT,
                   .vd_flags = i == 0 ? VER_FLG_BASE : 0,
                   .vd_ndx = (Elf64_Half)(i + 1),
                   .vd_cnt = 1,
                   .vd_hash = hash_of(name),
                   .vd_aux = offsetof(version, name),
                   .vd_next = i < library->version_count ? sizeof(version) : 0},
                  {.vda_name = add_name(out, name)}};
  }
}

static Elf64_Phdr segment(Elf64_Word type, Elf64_Word flags, size_t at,
                          size_t size) {
  return (Elf64_Phdr){type, flags, at,   at,
                      at,   size,  size, type == PT_LOAD ? PAGE : 8};
}

static void put_first_page(image* out, const elf_stub_library* library) {
  Elf64_Word soname = add_name(out, library->soname);
  Elf64_Word needed = add_name(out, library->needed);
  *(first_page*)out->bytes = (first_page){
      .header = {.e_ident = {ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64,
                             ELFDATA2LSB, EV_CURRENT},
                 .e_type = ET_DYN,
                 .e_machine = EM_X86_64,
                 .e_version = EV_CURRENT,
                 .e_phoff = offsetof(first_page, segments),
                 .e_ehsize = sizeof(Elf64_Ehdr),
                 .e_phentsize = sizeof(Elf64_Phdr),
                 .e_phnum = 4},
      .segments = {segment(PT_LOAD, PF_R | PF_W, 0, PAGE),
                   segment(PT_LOAD, PF_R | PF_X, PAGE, out->end - PAGE),
                   segment(PT_DYNAMIC, PF_R | PF_W,
                           offsetof(first_page, dynamic),
                           DYNAMIC_ENTRIES * sizeof(Elf64_Dyn)),
                   segment(PT_GNU_STACK, PF_R | PF_W, 0, 0)},
      .dynamic = {{DT_SONAME, {soname}},
                  {DT_NEEDED, {needed}},
                  {DT_HASH, {out->hash}},
                  {DT_SYMTAB, {out->symbols}},
                  {DT_SYMENT, {sizeof(Elf64_Sym)}},
                  {DT_STRTAB, {out->names}},
                  {DT_STRSZ, {out->end - out->names}},
                  {DT_VERSYM, {out->symbol_versions}},
                  {DT_VERDEF, {out->versions}},
                  {DT_VERDEFNUM, {library->version_count + 1}},
                  {DT_RELA, {offsetof(first_page, relocation)}},
                  {DT_RELASZ, {sizeof(Elf64_Rela)}},
                  {DT_RELAENT, {sizeof(Elf64_Rela)}}},
      .relocation = {offsetof(first_page, handler),
                     ELF64_R_INFO(1, R_X86_64_GLOB_DAT), 0}};
}

static size_t bytes_of(const char** names, size_t count) {
  size_t bytes = 0;
  for (size_t i = 0; i < count; i++) bytes += strlen(names[i]) + 1;
  return bytes;
}

bool elf_write_stub_library(const elf_stub_library* library, int fd) {
  size_t count = FIRST_FUNCTION + library->function_count;
  image out = {.symbols = PAGE};
  out.code = out.symbols + count * sizeof(Elf64_Sym);
  out.versions = out.code + library->function_count * CODE_BYTES;
  out.hash = out.versions + (library->version_count + 1) * sizeof(version);
  out.symbol_versions = out.hash + (3 + count) * sizeof(Elf64_Word);
  out.names = out.symbol_versions + count * sizeof(Elf64_Half);
  out.end = out.names + 1;
  const char* others[] = {library->soname, library->soname, library->needed,
                          library->handler};
  out.bytes =
      calloc(1, out.end + bytes_of(others, 4) +
                    bytes_of(library->functions, library->function_count) +
                    bytes_of(library->versions, library->version_count));
  if (!out.bytes) return false;
  put_symbols(&out, library);
  put_versions(&out, library);
  put_first_page(&out, library);
  bool written = write(fd, out.bytes, out.end) == (ssize_t)out.end;
  free(out.bytes);
  return written;
}
