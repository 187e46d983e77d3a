// The exported table, in the layout of version ABI (6 to 12).
#include <limits.h>

#include "defects.h"
#include "net.h"

#pragma GCC diagnostic ignored "-Wunused-parameter"

// Parameters that only some versions have.
#if ABI >= 7
#define AND_DEVICE_COMM , void** device_comm
#else
#define AND_DEVICE_COMM
#endif

#if ABI >= 8
typedef size_t region_size;
#else
typedef int region_size;
#endif

#if ABI >= 9
typedef size_t message_size;
#else
typedef int message_size;
#endif

#if ABI >= 10
#define PROFILER void *profiler,
#else
#define PROFILER
#endif

#if ABI == 10
#define CONFIG const int *config,
#else
#define CONFIG
#endif

#if ABI >= 11
#define CONTEXT void *context,
static int the_context;
#define HAS_CONTEXT (context == &the_context)
#else
#define CONTEXT
#define HAS_CONTEXT 1
#endif

struct properties {
  const char* name;
  const char* pci_path;
  uint64_t guid;
  int pointer_types;
#if ABI >= 8
  int registration_is_global;
#endif
#if ABI >= 9
  int force_flush;
#endif
  int speed;
  int port;
  float latency;
  int max_comms;
  int max_receives;
#if ABI >= 7
  int device_type;
  int device_version;
#endif
#if ABI >= 9
  int merged_count;
  int merged[ABI >= 12 ? 8 : 4];
  uint64_t max_p2p_bytes;
  uint64_t max_collective_bytes;
#endif
#if ABI >= 11
  int max_multi_request;
#endif
#if ABI >= 12
  int16_t rail, plane;
#endif
};

#define BY_ABI(v6, v7, v8, v9, v10, v11, v12) \
  (ABI == 6    ? v6                           \
   : ABI == 7  ? v7                           \
   : ABI == 8  ? v8                           \
   : ABI == 9  ? v9                           \
   : ABI == 10 ? v10                          \
   : ABI == 11 ? v11                          \
               : v12)
_Static_assert(sizeof(struct properties) ==
                   BY_ABI(48, 56, 64, 104, 104, 112, 128),
               "the ABI");

#if ABI >= 11
static enum result init(void** context, uint64_t comm_id, const int* config,
                        logger log, void* profiler) {
  *context = &the_context;
  return config ? net_init(log, ABI) : INVALID_ARGUMENT;
}

static enum result finalize(void* context) {
  return HAS_CONTEXT ? net_finalize() : INVALID_ARGUMENT;
}
#else
// Version 10 also passes a profiler, which is not used.
static enum result init(logger log) { return net_init(log, ABI); }
#endif

static enum result devices(int* count) {
  *count = 1;
  return SUCCESS;
}

static enum result get_properties(int device, struct properties* properties) {
  if (device != 0 || defect("device-has-no-properties"))
    return net_refuse(INVALID_ARGUMENT, "no such device");
  // It claims CUDA memory so that it is asked to flush. No test has any.
  *properties = (struct properties){.name = "fixture0",
                                    .pointer_types = HOST_MEMORY | CUDA_MEMORY,
                                    .speed = 10000,
                                    .max_comms = 1024,
                                    .max_receives = MAX_RECEIVES};
#if ABI >= 9
  properties->merged_count = 1;
  properties->max_p2p_bytes = properties->max_collective_bytes = INT_MAX;
#endif
  return SUCCESS;
}

static enum result listen_on(CONTEXT int device, void* handle,
                             void** listener) {
  if (!HAS_CONTEXT) return net_refuse(INVALID_ARGUMENT, "wrong context");
  return net_listen(device, handle, listener);
}

static enum result connect_to(CONTEXT int device, CONFIG void* handle,
                              void** comm AND_DEVICE_COMM) {
  if (!HAS_CONTEXT) return net_refuse(INVALID_ARGUMENT, "wrong context");
  return net_connect(device, handle, comm);
}

static enum result accept_on(void* listener, void** comm AND_DEVICE_COMM) {
  return net_accept(listener, comm);
}

static enum result register_memory(void* comm, void* data, region_size size,
                                   int type, void** region) {
  return net_register(data, size, type, region);
}

static enum result start_send(void* comm, void* data, message_size size,
                              int tag, void* region, PROFILER void** request) {
  return net_send(comm, (struct buffer){data, size, tag, region}, request);
}

static enum result start_receive(void* comm, int count, void** data,
                                 message_size* sizes, int* tags, void** regions,
                                 PROFILER void** request) {
  struct buffer buffers[MAX_RECEIVES];
  if (count > MAX_RECEIVES) return net_refuse(INVALID_ARGUMENT, "too many");
  for (int i = 0; i < count; i++) {
    buffers[i] = (struct buffer){data[i], sizes[i], tags[i], regions[i]};
  }
  return net_receive(comm, count, buffers, request);
}

static enum result start_flush(void* comm, int count, void** data, int* sizes,
                               void** regions, void** request) {
  struct buffer buffers[MAX_RECEIVES];
  if (count > MAX_RECEIVES) return net_refuse(INVALID_ARGUMENT, "too many");
  for (int i = 0; i < count; i++) {
    buffers[i] = (struct buffer){data[i], sizes[i], 0, regions[i]};
  }
  return net_flush(comm, count, buffers, request);
}

#define TABLE_OF(version) ncclNetPlugin_v##version
#define TABLE(version) TABLE_OF(version)

__attribute__((visibility("default")))
const void* TABLE(ABI)[BY_ABI(17, 19, 19, 20, 20, 22, 22)] = {
    [0] = "fixture",      [1] = init,
    [2] = devices,        [3] = get_properties,
    [4] = listen_on,      [5] = connect_to,
    [6] = accept_on,      [7] = register_memory,
    [9] = net_deregister, [10] = start_send,
    [11] = start_receive, [12] = start_flush,
    [13] = net_test,      [14] = net_close,
    [15] = net_close,     [16] = net_close_listener,
#if ABI >= 11
    [20] = finalize,
#endif
};
