// A reliable connection through RDMA CM, for messages of a few KiB. Each
// function gives 0, or -1 with errno.
#ifndef CM_LINK_H_
#define CM_LINK_H_

#include <netinet/in.h>
#include <rdma/rdma_cma.h>
#include <stdbool.h>

enum { MESSAGE_BYTES = 4096 };

struct link {
  struct rdma_event_channel* channel;
  struct rdma_cm_id* id;
  struct ibv_pd* pd;
  struct ibv_cq* cq;
  struct ibv_mr* mr;
  char data[MESSAGE_BYTES];
};

// The program's arguments, of which each is DEFECT or DEFECT:SCENARIO.
extern char** planted;

bool defect(const char* name);

// Fills in the address's port, if that is 0.
int link_listen(struct link* link, struct sockaddr_in* address);
int link_connect(struct link* link, struct sockaddr_in address, int timeout_ms);
int link_accept(struct link* link, struct link* listener, int timeout_ms);

// A send takes the link's own data. A receive gives the message's length.
int link_send(struct link* link, size_t size, int timeout_ms);
int link_receive(struct link* link, void* data, size_t room, int timeout_ms);

// Also for one whose opening has failed.
void link_close(struct link* link);

#endif  // CM_LINK_H_
