// A transport's listeners and connections, set up in steps over TCP.
#ifndef FIXTURE_LINK_H_
#define FIXTURE_LINK_H_

#include "acceptor.h"

struct handle {
  union address address;
  uint32_t zero;
  uint64_t cookie;
  uint64_t tag;  // tells this listener from an earlier one on its port
};
_Static_assert(offsetof(struct handle, cookie) == 32, "the wire format");

// What one end must tell the other before data can flow.
struct details {
  unsigned char bytes[32];
};

struct link;

// How data moves once the handshake is over. Hooks may be NULL.
struct medium {
  const char* name;
  enum socket_type type;
  int (*prepare)(struct link* link, struct details* own);
  int (*attach)(struct link* link, const struct details* peer);
  void (*release)(struct link* link);
  int (*write)(struct link* link, struct frame message, struct limit limit);
  // Returns the message's size, or -1.
  int (*read)(struct link* link, void* data, size_t capacity,
              struct limit limit);
};

extern const struct medium socket_medium;
extern const struct medium verbs_medium;

struct listener {
  const struct medium* medium;
  struct acceptor* acceptor;
  uint64_t tag;
  int accepted;
};

enum stage {
  IDLE,
  CONNECTING,      // the connector, until it has sent the handshake
  HANDSHAKE_SENT,  // the connector, until the acceptor's details arrive
  ADMITTED,        // the acceptor, until it has sent its details
  AWAITING_READY,  // the acceptor, until the connector confirms
  READY,
};

// A zeroed link is idle, and so is one whose handshake has failed.
struct link {
  enum stage stage;
  const struct medium* medium;
  int fd;
  struct details peer;
  void* resources;  // the medium's
  bool broken;
};

int handle_check(const struct handle* handle);

int listener_open(struct listener* listener, const struct medium* medium,
                  struct handle* handle);
void listener_close(struct listener* listener);

// One step each, which waits for the peer no longer than wait_ms. They
// return 1 once the link is ready, 0 if more steps are needed, or -1.
int link_connect(struct link* link, const struct medium* medium,
                 const struct handle* handle, int wait_ms);
int link_accept(struct link* link, struct listener* listener, int wait_ms);

// Makes link_connect answer at once, and go on in the background. It serves one
// connection of the socket transport.
void link_connect_early(void);

void link_close(struct link* link);

#endif  // FIXTURE_LINK_H_
