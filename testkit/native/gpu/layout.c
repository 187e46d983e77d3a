#include "gpu/layout.h"

#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "elf/members.h"

#define COMMUNICATOR NULL

static const struct {
  elf_member member;
  bool needed;
} kItems[] = {
#define NEEDED(item, owner, path) {{owner, path}, true},
#define OPTIONAL(item, owner, path) {{owner, path}, false},
#include "gpu/layout.def"
};

static elf_place places[LAYOUT_ITEMS];

static const char* read_places(const elf_file* library) {
  // When the kernel's struct got this name, the old one went to another struct.
  elf_member renamed = {"ncclKernelComm", ""}, members[LAYOUT_ITEMS];
  const char* problem = elf_find_members(library, &renamed, 1, places);
  if (problem) return problem;
  for (int i = 0; i < LAYOUT_ITEMS; i++) {
    members[i] = kItems[i].member;
    if (!members[i].owner)
      members[i].owner = places[0].bits ? renamed.owner : "ncclDevComm";
  }
  problem = elf_find_members(library, members, LAYOUT_ITEMS, places);
  for (int i = 0; i < LAYOUT_ITEMS && !problem; i++) {
    if (kItems[i].needed && !places[i].bits) {
      static char text[200];
      snprintf(
          text, sizeof text,
          "has no debug information for %s%s%s, which NCCL has from 2.22 on",
          members[i].owner, *members[i].path ? "::" : "", members[i].path);
      problem = text;
    }
  }
  return problem;
}

static uint64_t mix(uint64_t hash, const void* data, size_t size) {
  for (size_t i = 0; i < size; i++)
    hash = (hash ^ ((const unsigned char*)data)[i]) * 0x100000001b3;
  return hash;
}

// Changes with the library, and with what is asked of it.
static uint64_t key_of(const elf_file* library) {
  uint64_t hash =
      mix(0xcbf29ce484222325, &library->modified, sizeof library->modified);
  hash = mix(hash, library->sections,
             library->section_count * sizeof *library->sections);
  for (int i = 0; i < LAYOUT_ITEMS; i++) {
    hash = mix(hash, kItems[i].member.path, strlen(kItems[i].member.path) + 1);
  }
  return hash;
}

static bool path_in(const char* variable, const char* below, uint64_t key,
                    char path[PATH_MAX]) {
  const char* directory = getenv(variable);
  return directory && snprintf(path, PATH_MAX, "%s%s/%016" PRIx64 ".layout",
                               directory, below, key) < PATH_MAX;
}

typedef struct cache {
  elf_place places[LAYOUT_ITEMS];
  uint64_t checksum;
} cache;

static bool read_cache(const char* path) {
  cache kept;
  int fd = open(path, O_RDONLY | O_CLOEXEC);
  if (fd < 0) return false;
  bool whole = read(fd, &kept, sizeof kept) == sizeof kept &&
               kept.checksum == mix(1, kept.places, sizeof places);
  close(fd);
  if (whole) memcpy(places, kept.places, sizeof places);
  return whole;
}

// Ranks may do this at once, and all write the same bytes. Until one has
// finished the file is short, which read_cache notices.
static void write_cache(char* path) {
  char* last = strrchr(path, '/');
  *last = '\0';
  mkdir(path, 0777);
  *last = '/';
  int fd = open(path, O_WRONLY | O_CREAT | O_CLOEXEC, 0666);
  if (fd < 0) return;
  cache kept = {.checksum = mix(1, places, sizeof places)};
  memcpy(kept.places, places, sizeof places);
  if (write(fd, &kept, sizeof kept) != sizeof kept) unlink(path);
  close(fd);
}

// The kit keeps what a run's first rank has cached, and shows it to all later
// ranks and runs in COMMS_GPU_LAYOUTS.
const char* layout_load(const elf_file* library) {
  uint64_t key = key_of(library);
  char path[PATH_MAX];
  if (path_in("COMMS_GPU_LAYOUTS", "", key, path) && read_cache(path))
    return NULL;
  bool has_cache = path_in("COMMS_CACHE_DIR", "/gpu-layouts", key, path);
  if (has_cache && read_cache(path)) return NULL;
  const char* problem = read_places(library);
  if (!problem && has_cache) write_cache(path);
  return problem;
}

bool layout_has(layout_item item) { return places[item].bits != 0; }
size_t layout_offset(layout_item member) {
  return places[member].bit_offset / 8;
}
size_t layout_bytes(layout_item item) { return places[item].bits / 8; }

uint64_t layout_get(const void* owner, layout_item member) {
  uint32_t shift = places[member].bit_offset % 8, bits = places[member].bits;
  uint64_t value = 0;
  size_t bytes = (shift + bits + 7) / 8;
  memcpy(&value, (const char*)owner + layout_offset(member),
         bytes < 8 ? bytes : 8);
  return bits >= 64 ? value : value >> shift & ((UINT64_C(1) << bits) - 1);
}

void* layout_pointer(const void* owner, layout_item member) {
  return (void*)layout_get(owner, member);
}

void layout_set(void* owner, layout_item member, uint64_t value) {
  size_t bytes = layout_bytes(member);
  memcpy((char*)owner + layout_offset(member), &value, bytes < 8 ? bytes : 8);
}
