#include "gpu/stand_ins.h"

#include <ctype.h>
#include <dlfcn.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "gpu/calls.h"

enum { MOST_NAMES = 4096 };

static const struct family {
  const char* file;
  const char* symbols;    // their start, after any underscores
  const char* opened_as;  // if NCCL does not link it
} kFamilies[] = {{"libcudart.so", "cuda", NULL},
                 {"libcuda.so", "cu", NULL},
                 {"libnvidia-ml.so", "nvml", "libnvidia-ml.so.1"},
                 {"libamdhip64.so", "hip", NULL},
                 {"librocm_smi64.so", "rsmi_", NULL},
                 {"libamd_smi.so", "amdsmi_", "libamd_smi.so"},
                 {"libhsa-runtime64.so", "hsa_", "libhsa-runtime64.so"},
                 {"librocm-core.so", "getROCm", NULL},
                 {"librocprofiler-register.so", "rocprofiler_register_", NULL},
                 {"libroctx64.so", "roctx", NULL},
                 {"librocprofiler-sdk-roctx.so", "roctx", NULL},
                 {NULL, NULL, NULL}};

typedef struct names {
  const char* at[MOST_NAMES];
  size_t count;
} names;

static const struct family* family_of(const char* soname) {
  const struct family* family = kFamilies;
  while (family->file &&
         strncmp(soname, family->file, strlen(family->file)) != 0)
    family++;
  return family->file ? family : NULL;
}

bool gpu_is_replaced(const char* soname) { return family_of(soname); }

// A start in lower case alone must be a whole word: "cu" is not that of "curl".
static bool starts(const char* symbol, const char* start) {
  size_t length = strlen(start);
  symbol += strspn(symbol, "_");
  return !strncmp(symbol, start, length) &&
         (start[length - 1] == '_' || isupper((unsigned char)symbol[length]));
}

bool gpu_is_runtime_call(const char* symbol) {
  return starts(symbol, "cuda") || starts(symbol, "hip");
}

static void add(names* list, const char* name) {
  for (size_t i = 0; i < list->count; i++) {
    if (!strcmp(list->at[i], name)) return;
  }
  if (list->count < MOST_NAMES) list->at[list->count++] = name;
}

static void add_imports(names* list, const elf_file* user,
                        const struct family* family) {
  elf_symbols symbols = elf_symbols_of(user, SHT_DYNSYM);
  for (size_t i = 0; i < symbols.count; i++) {
    const char* name = elf_symbol_name(&symbols, i);
    if (symbols.at[i].st_shndx == SHN_UNDEF && starts(name, family->symbols) &&
        !gpu_served(name))
      add(list, name);
  }
}

// The names that it may give to dlsym are among its constants. Returns whether
// there are any, served or not.
static bool add_constants(names* list, const elf_file* user,
                          const struct family* family) {
  elf_bytes constants = elf_contents(user, elf_section_named(user, ".rodata"));
  const char *at = (const char*)constants.data, *end = at + constants.size;
  bool any = false;
  for (; at < end && (at = memmem(at, (size_t)(end - at), family->symbols,
                                  strlen(family->symbols)));
       at++) {
    const char* stop = at;
    while (stop < end && (isalnum((unsigned char)*stop) || *stop == '_'))
      stop++;
    if (stop == end || *stop || !starts(at, family->symbols)) continue;
    any = true;
    if (!gpu_served(at)) add(list, at);
  }
  return any;
}

static bool write_stand_in(const elf_file* users, size_t count,
                           const char* soname, int fd) {
  const struct family* family = family_of(soname);
  names *functions = gpu_heap(sizeof *functions),
        *versions = gpu_heap(sizeof *versions);
  for (const elf_file* user = users; user < users + count; user++) {
    add_imports(functions, user, family);
    if (family->opened_as) add_constants(functions, user, family);
    for (size_t i = 0; elf_needed_version(user, soname, i); i++)
      add(versions, elf_needed_version(user, soname, i));
  }
  elf_stub_library library = {
      soname,           "libcomms-gpu.so", "comms_gpu_unserved", functions->at,
      functions->count, versions->at,      versions->count};
  bool written = elf_write_stub_library(&library, fd);
  free(functions);
  free(versions);
  return written;
}

// From then on the loader answers to the soname with this library.
static bool load(const elf_file* user, const char* soname) {
  static int loaded;
  char path[PATH_MAX];
  int fd = memfd_create(soname, MFD_CLOEXEC);
  if (fd < 0) return false;
  // The loader knows a library by its path too, so no two may have the same.
  snprintf(path, sizeof path, "/proc/self/fd/%.*s%d", ++loaded,
           "////////////////////////////////", fd);
  bool done = write_stand_in(user, 1, soname, fd) && dlopen(path, RTLD_NOW);
  close(fd);
  return done;
}

const char* gpu_load_stand_ins(const elf_file* user, bool linked) {
  bool done = true;
  for (size_t i = 0; linked && elf_needed(user, i); i++) {
    if (gpu_is_replaced(elf_needed(user, i)))
      done &= load(user, elf_needed(user, i));
  }
  names* ignored = gpu_heap(sizeof *ignored);
  for (const struct family* family = kFamilies; !linked && family->file;
       family++) {
    if (family->opened_as && add_constants(ignored, user, family))
      done &= load(user, family->opened_as);
  }
  free(ignored);
  return done ? NULL
              : "needs stand-ins that could not be loaded from a memory file";
}

const char* gpu_write_stand_ins(const elf_file* users, size_t count,
                                const char* directory) {
  for (const elf_file* user = users; user < users + count; user++) {
    for (size_t i = 0; elf_needed(user, i); i++) {
      const char* soname = elf_needed(user, i);
      char path[PATH_MAX];
      if (!gpu_is_replaced(soname) || strchr(soname, '/')) continue;
      snprintf(path, sizeof path, "%s/%s", directory, soname);
      int fd = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
      bool written = fd >= 0 && write_stand_in(users, count, soname, fd);
      if (fd >= 0) close(fd);
      if (!written) return "needs stand-ins that could not be written";
    }
  }
  return NULL;
}
