// A listener that reads handshakes side by side, and hands on only whole ones.
#ifndef FIXTURE_ACCEPTOR_H_
#define FIXTURE_ACCEPTOR_H_

#include "tcp.h"

enum { ANY_SIZE = -1 };

enum acceptor_role { ROLE_ROOT, ROLE_RANK, ROLE_TRANSPORT };

// The handshake that an acceptor lets through.
struct acceptor_rules {
  enum acceptor_role role;
  uint64_t cookie;
  int32_t type;
  int frame_count;
  int32_t frame_sizes[3];
};

struct client {
  int fd;
  bool was_slow;
  unsigned char* bytes;
  size_t size;
};

struct acceptor;

// Listens at *address, and fills in the port. Returns NULL on failure.
struct acceptor* acceptor_open(union address* address,
                               struct acceptor_rules rules);

// Returns 1 with a client that the caller now owns, 0 at the deadline, or -1.
int acceptor_next(struct acceptor* acceptor, struct limit limit,
                  struct client* client);

// Rejects a client for the reason in failure(). Returns -1 only if that
// ends the acceptor, which it must not.
int acceptor_reject(struct acceptor* acceptor, struct client* client);

// How many clients were rejected. Safe from any thread.
int acceptor_rejections(const struct acceptor* acceptor);

// Takes NULL too.
void acceptor_close(struct acceptor* acceptor);

struct frame client_frame(const struct client* client, int index);
void client_close(struct client* client);

#endif  // FIXTURE_ACCEPTOR_H_
