// A function's id is its place in a sorted list that only the device has. But
// the host has a kernel for each id, whose name gives collective, type and
// algorithm, and one id of each kernel is marked: that of Sum with LL.
#include "gpu/nccl.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "gpu/calls.h"

#define KERNEL_PREFIX "ncclDevKernel_"

enum { KERNEL_OF_ID, IS_MARKED, ID_OF_ROW, TABLES };
static const char* const kTables[] = {"ncclDevKernelForFunc",
                                      "ncclDevKernelForFuncIsSpecialized",
                                      "ncclDevFuncRowToId"};

typedef struct kernel {
  const void* address;
  char name[64];
  struct kernel* next;
} kernel;

static gpu_nccl nccl;
static uintptr_t start, end;
static kernel* kernels;
static const void* const* kernel_of_id;
static const bool* is_marked;
static const int* id_of_row;
static size_t ids, rows;

const char* gpu_check_nccl(const elf_file* library) {
  elf_symbols symbols = elf_symbols_of(library, SHT_SYMTAB);
  if (symbols.count == 0) return "is stripped of its symbol table";
  const char* problem = layout_load(library);
  for (int i = 0; i < TABLES && !problem; i++) {
    if (!elf_defined(&symbols, kTables[i]))
      problem = "lacks NCCL's tables of kernels";
  }
  return problem;
}

static void note_kernel(const char* mangled, const void* address) {
  char* name;
  if (strncmp(mangled, "_Z", 2) != 0) return;
  long length = strtol(mangled + 2, &name, 10) - (long)strlen(KERNEL_PREFIX);
  if (length <= 0 || strncmp(name, KERNEL_PREFIX, strlen(KERNEL_PREFIX)) != 0)
    return;
  kernel* found = gpu_heap(sizeof *found);
  *found = (kernel){.address = address, .next = kernels};
  snprintf(found->name, sizeof found->name, "%.*s", (int)length,
           name + strlen(KERNEL_PREFIX));
  kernels = found;
}

const char* gpu_adopt_nccl(const elf_file* library, char* base) {
  if (nccl.get_version) return "is the second NCCL in one process";
  const char* problem = gpu_check_nccl(library);
  if (problem) return problem;
  elf_symbols symbols = elf_symbols_of(library, SHT_SYMTAB);
  const Elf64_Sym* tables[TABLES];
  for (int i = 0; i < TABLES; i++)
    tables[i] = elf_defined(&symbols, kTables[i]);
  kernel_of_id = (const void* const*)(base + tables[KERNEL_OF_ID]->st_value);
  is_marked = (const bool*)(base + tables[IS_MARKED]->st_value);
  id_of_row = (const int*)(base + tables[ID_OF_ROW]->st_value);
  ids = tables[IS_MARKED]->st_size;
  rows = tables[ID_OF_ROW]->st_size / sizeof *id_of_row;
  start = UINTPTR_MAX;
  for (size_t i = 0; i < symbols.count; i++) {
    const Elf64_Sym* symbol = &symbols.at[i];
    if (ELF64_ST_TYPE(symbol->st_info) != STT_FUNC ||
        symbol->st_shndx == SHN_UNDEF)
      continue;
    const char* name = elf_symbol_name(&symbols, i);
    uintptr_t address = (uintptr_t)base + symbol->st_value;
    note_kernel(name, (const void*)address);
    if (address < start) start = address;
    if (address + symbol->st_size > end) end = address + symbol->st_size;
    if (!strcmp(name, "ncclGetVersion"))
      nccl.get_version = (int (*)(int*))address;
    nccl.has_cuda_12 |= !strcmp(name, "cudaStreamGetId");
  }
  for (size_t i = 0; elf_needed(library, i); i++) {
    nccl.has_cuda_12 |= !strcmp(elf_needed(library, i), "libcudart.so.12");
  }
  return NULL;
}

const gpu_nccl* gpu_the_nccl(void) { return nccl.get_version ? &nccl : NULL; }

bool gpu_is_in_nccl(const void* address) {
  return (uintptr_t)address >= start && (uintptr_t)address < end;
}

const char* gpu_kernel_name(const void* address) {
  for (const kernel* it = kernels; it; it = it->next) {
    if (it->address == address) return it->name;
  }
  return NULL;
}

// For messages only. The rows of one kernel lie in clusters, one for each
// reduction, and no gap within a cluster is as wide as all the algorithms.
static const char* reduction_of(size_t id) {
  enum { WIDEST_GAP = 18 };
  static const char* const kReductions[] = {"Sum", "Prod", "Min or Max",
                                            "Avg or PreMulSum", "Avg"};
  size_t clusters = 0, last = 0;
  for (size_t row = 0; row < rows; row++) {
    size_t other = (size_t)id_of_row[row];
    if (other >= ids || kernel_of_id[other] != kernel_of_id[id]) continue;
    clusters += clusters == 0 || row - last > WIDEST_GAP;
    last = row;
    if (other == id && clusters <= sizeof kReductions / sizeof *kReductions)
      return kReductions[clusters - 1];
  }
  return "an unknown reduction";
}

gpu_function gpu_function_with_id(size_t id) {
  static const char* const kProtocols[] = {"LL", "LL128", "Simple"};
  gpu_function function = {"an unknown function", "", "",
                           "neither Ring nor Tree", ""};
  const char* name = id < ids ? gpu_kernel_name(kernel_of_id[id]) : NULL;
  if (!name) return function;
  snprintf(function.collective, sizeof function.collective, "%.*s",
           (int)strcspn(name, "_"), name);
  // The type comes just before the algorithm.
  const char* algorithm = strstr(name, "_TREE");
  bool is_tree = algorithm;
  if (!is_tree) algorithm = strstr(name, "_RING");
  const char* type =
      algorithm ? memrchr(name, '_', (size_t)(algorithm - name)) : NULL;
  if (type) {
    type++;
    snprintf(function.type, sizeof function.type, "%.*s",
             (int)strcspn(type, "_"), type);
  }
  // The other two protocols follow the marked id.
  for (size_t back = 0; back < 3 && back <= id; back++) {
    if (is_marked[id - back] && kernel_of_id[id - back] == kernel_of_id[id]) {
      function.reduction = type ? "Sum" : "";
      function.algorithm = is_tree ? "Tree" : "Ring";
      function.protocol = kProtocols[back];
      return function;
    }
  }
  if (type) function.reduction = reduction_of(id);
  return function;
}
