// The process's communicators, and the rules by which the thread that serves
// requests shares them with the one that aborts.
#ifndef RANK_COMMUNICATOR_H_
#define RANK_COMMUNICATOR_H_

#include "rank/library.h"

typedef struct communicator {
  void* handle;  // the library sets it, perhaps on a thread of its own
  void* stream;
  bool exists, nonblocking;
  bool unfinished;  // something has failed or may never end, so it takes an
                    // abort
  bool aborted, in_call;
  bool destroying;  // ncclCommDestroy has the handle, so no abort may use it
  struct buffer* buffers;
} communicator;

// One more than the protocol can name, for the program's own use.
enum { SPARE_COMMUNICATOR = COMMS_COMMS };

// Makes the streams, so that no later count takes them for the library's.
bool communicators_start(void);
communicator* communicator_at(int number);

// Each of these sets the answer's text if it fails.

// For one that is about to be made.
bool communicator_claim(comms_call* call, communicator* comm, bool nonblocking);

// Calls of the library go between these two. The second one passes on a result
// that is no error.
bool communicator_enter(comms_call* call, communicator* comm);
comms_status communicator_exit(comms_call* call, communicator* comm,
                               const char* function, int result);

// COMMS_PENDING while the library is still at work on the last call.
comms_status communicator_status(comms_call* call, communicator* comm);

// Polls until the last call is done, and on request the stream's work too.
comms_status communicator_await(comms_call* call, communicator* comm,
                                bool stream);

comms_status communicator_abort(comms_call* call, communicator* comm);
comms_status communicator_release(comms_call* call, communicator* comm);

// Zeroed memory for a kernel, which stays until no kernel can use it.
void* communicator_buffer(communicator* comm, size_t bytes);
void communicator_drop_buffers(communicator* comm);

#endif
