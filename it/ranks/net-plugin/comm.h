// A connection and its requests.
#ifndef FIXTURE_COMM_H_
#define FIXTURE_COMM_H_

#include "link.h"
#include "net.h"

enum { MAX_REQUESTS = 32 };

enum request_kind { FREE, SEND, RECEIVE, FLUSH };

struct request {
  enum request_kind kind;
  struct comm* comm;
  uint64_t number;  // its place in the order of posting, from 1
  int count;
  int finished;  // how many of its buffers have moved
  struct buffer buffers[MAX_RECEIVES];
  int sizes[MAX_RECEIVES];  // -1 until the buffer has moved
};

struct comm {
  struct link link;
  struct request requests[MAX_REQUESTS];
  uint64_t posted;
  enum request_kind failed;  // the kind of request that met an error, if any

  // The message that is on its way.
  struct request* current;
  struct {
    uint32_t bytes;
    int32_t tag;
  } header;
  size_t moved;  // of header and data together
};

#endif  // FIXTURE_COMM_H_
