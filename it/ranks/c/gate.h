// A listener that reads greetings side by side, and hands on only whole ones.
#ifndef FIXTURE_GATE_H_
#define FIXTURE_GATE_H_

#include "tcp.h"

enum { ANY_SIZE = -1 };

enum gate_role { GATE_ROOT, GATE_RANK, GATE_TRANSPORT };

// The greeting that a gate lets through.
struct gate_rules {
  enum gate_role role;
  uint64_t cookie;
  int32_t type;
  int frame_count;
  int32_t frame_sizes[3];
};

struct visitor {
  int fd;
  unsigned char* bytes;
  size_t size;
};

struct gate;

// Listens at *address, and fills in the port. Returns NULL on failure.
struct gate* gate_open(union address* address, struct gate_rules rules);

// Returns 1 with a visitor that the caller now owns, 0 at the deadline, or -1.
int gate_next(struct gate* gate, struct limit limit, struct visitor* visitor);

// Turns away a visitor for the reason in failure(). Returns -1 only if that
// ends the gate, which it must not.
int gate_reject(struct gate* gate, struct visitor* visitor);

// How many visitors were turned away. Safe from any thread.
int gate_rejections(const struct gate* gate);

// Takes NULL too.
void gate_close(struct gate* gate);

struct frame visitor_frame(const struct visitor* visitor, int index);
void visitor_close(struct visitor* visitor);

#endif  // FIXTURE_GATE_H_
