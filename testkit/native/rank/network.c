#include "rank/network.h"

#include <dlfcn.h>

#include "rank/library.h"

static char plugin_name[128];

// The variable holds a file, or a part of a file's name.
static void* open_plugin(const char* given, char* problem, size_t size) {
  char file[PATH_MAX];
  void* plugin = dlopen(given, RTLD_NOW);
  if (plugin) return plugin;
  snprintf(problem, size,
           "the net plugin in NCCL_NET_PLUGIN cannot be loaded: %s", dlerror());
  snprintf(file, sizeof file, "lib%s-net-%s.so", nccl.is_rccl ? "rccl" : "nccl",
           given);
  return dlopen(file, RTLD_NOW);
}

static const char* read_plugin_name(const char* given) {
  static char problem[1024];
  void* plugin = open_plugin(given, problem, sizeof problem);
  if (!plugin) return problem;
  for (int abi = library_net_abi(); abi >= 5 && !*plugin_name; abi--) {
    char symbol[32];
    snprintf(symbol, sizeof symbol, "ncclNetPlugin_v%d", abi);
    const char** table = dlsym(plugin, symbol);
    if (table && *table)
      snprintf(plugin_name, sizeof plugin_name, "%s", *table);
  }
  dlclose(plugin);
  snprintf(problem, sizeof problem,
           "the net plugin %s has no ncclNetPlugin table up to v%d, the newest "
           "that the library knows",
           given, library_net_abi());
  return *plugin_name ? NULL : problem;
}

const char* network_choose(void) {
  const char *plugin = getenv("NCCL_NET_PLUGIN"),
             *transport = getenv("COMMS_TRANSPORT");
  if (plugin && *plugin && strcmp(plugin, "none") != 0) {
    const char* problem = read_plugin_name(plugin);
    // A plugin that takes another name in its init needs the user's NCCL_NET.
    if (!problem) setenv("NCCL_NET", plugin_name, 0);
    return problem;
  }
  setenv("NCCL_NET", transport ? "IB" : "Socket", 1);
  setenv("NCCL_IB_DISABLE", transport ? "0" : "1", 1);
  return NULL;
}

const char* network_plugin(void) { return *plugin_name ? plugin_name : NULL; }

void network_describe_ib(comms_stack* stack) {
  void* verbs = dlopen("libibverbs.so.1", RTLD_LAZY);
  stack->needs_rdma = "ib";
  stack->unavailable = verbs ? NULL : "ib";
}
