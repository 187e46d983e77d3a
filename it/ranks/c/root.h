// The rendezvous root, with the wire format of NCCL 2.16 to 2.22.
#ifndef FIXTURE_ROOT_H_
#define FIXTURE_ROOT_H_

#include "address.h"
#include "limit.h"

struct job_id {
  uint64_t cookie;
  union address root;
  char zero[92];
};
_Static_assert(sizeof(struct job_id) == 128, "the wire format");

struct check_in {
  int32_t rank;
  int32_t size;
  union address answer_to;
  union address mailbox;
};
_Static_assert(sizeof(struct check_in) == 64, "the wire format");

struct root;

// Listens at id->root, whose port it fills in, and serves one rendezvous on a
// thread of its own. Returns NULL on failure.
struct root* root_start(struct job_id* id, int size);

// Takes NULL too.
void root_stop(struct root* root);

#endif  // FIXTURE_ROOT_H_
