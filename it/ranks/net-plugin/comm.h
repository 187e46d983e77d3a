// A connection and its one request.
#ifndef FIXTURE_COMM_H_
#define FIXTURE_COMM_H_

#include "link.h"

struct comm {
  struct link link;
  bool busy;
  bool sending;
  char* data;
  size_t capacity;
  uint32_t message_bytes;  // travels ahead of the data
  size_t moved;            // of both together
};

#endif  // FIXTURE_COMM_H_
