#include "rank/library.h"

#include <dlfcn.h>

#include "gpu/comms_gpu.h"

nccl_library nccl;

static const char* missing;

static void find(void* slot, const char* name, bool needed) {
  void* function = dlsym(nccl.handle, name);
  memcpy(slot, &function, sizeof function);
  if (needed && !function) missing = name;
}

#define NEEDED(name) find(&nccl.name, "nccl" #name, true)
#define OPTIONAL(name) find(&nccl.name, "nccl" #name, false)

const char* library_load(const char* path) {
  const char* problem;
  nccl.handle = comms_gpu_load(path, &nccl.is_rccl, &problem);
  if (!nccl.handle) return problem;
  NEEDED(GetVersion);
  NEEDED(GetErrorString);
  NEEDED(GetUniqueId);
  NEEDED(CommInitRank);
  NEEDED(CommDestroy);
  NEEDED(CommAbort);
  NEEDED(CommGetAsyncError);
  NEEDED(CommCount);
  NEEDED(CommUserRank);
  NEEDED(GroupStart);
  NEEDED(GroupEnd);
  NEEDED(AllReduce);
  NEEDED(Send);
  NEEDED(Recv);
  OPTIONAL(GetLastError);
  OPTIONAL(CommInitRankConfig);
  OPTIONAL(CommFinalize);
  OPTIONAL(CommSplit);
  OPTIONAL(CommShrink);
  if (missing) {
    static char text[64];
    snprintf(text, sizeof text, "does not export %s", missing);
    return text;
  }
  nccl.GetVersion(&nccl.version_code);
  snprintf(nccl.version, sizeof nccl.version, "%d.%d.%d",
           nccl.version_code / 10000, nccl.version_code / 100 % 100,
           nccl.version_code % 100);
  return NULL;
}

int library_net_abi(void) {
  static const int kFirstRelease[] = {21300, 21900, 22000, 22400,
                                      22600, 22800, 23000};
  int abi = 5;
  for (size_t i = 0; i < sizeof kFirstRelease / sizeof *kFirstRelease; i++) {
    abi += nccl.version_code >= kFirstRelease[i];
  }
  return abi;
}

comms_status library_error(comms_call* call, const char* function, int result) {
  // What follows the meaning is advice on logging.
  const char* meaning = nccl.GetErrorString(result);
  int length = (int)strcspn(meaning, "(-");
  if (length > 0 && meaning[length - 1] == ' ') length--;
  const char* warning = nccl.GetLastError ? nccl.GetLastError(NULL) : "";
  return comms_error(call, "%s gave %d: %.*s%s%s", function, result, length,
                     meaning, *warning ? "; the last warning: " : "", warning);
}
