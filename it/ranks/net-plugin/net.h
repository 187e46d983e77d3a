// A net plugin, apart from the differences between ABI versions.
#ifndef FIXTURE_NET_H_
#define FIXTURE_NET_H_

#include <stddef.h>
#include <stdint.h>

enum result {
  SUCCESS = 0,
  SYSTEM_ERROR = 2,
  INVALID_ARGUMENT = 4,
  INVALID_USAGE = 5,
  REMOTE_ERROR = 6,
};

enum { HOST_MEMORY = 1, CUDA_MEMORY = 2, MAX_RECEIVES = 4 };

struct buffer {
  char* data;
  size_t size;
  int tag;
  void* region;
};

typedef void (*logger)(int level, uint64_t flags, const char* file, int line,
                       const char* format, ...);

// Plants the defects in FIXTURE_DEFECTS, a comma list of NAME[:SCENARIO].
enum result net_init(logger log, int abi);
enum result net_finalize(void);

// Logs the reason as a warning, and returns the result.
enum result net_refuse(enum result result, const char* reason);

// connect, accept, send and receive leave their last argument NULL to mean
// "call again".
enum result net_listen(int device, void* handle, void** listener);
enum result net_connect(int device, void* handle, void** comm);
enum result net_accept(void* listener, void** comm);
enum result net_close_listener(void* listener);
enum result net_close(void* comm);

enum result net_register(void* data, size_t size, int type, void** region);
enum result net_deregister(void* comm, void* region);
enum result net_send(void* comm, struct buffer buffer, void** request);
enum result net_receive(void* comm, int count, const struct buffer* buffers,
                        void** request);
enum result net_flush(void* comm, int count, const struct buffer* buffers,
                      void** request);
enum result net_test(void* request, int* done, int* sizes);

#endif  // FIXTURE_NET_H_
