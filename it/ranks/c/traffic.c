#include "traffic.h"

#include <unistd.h>

#include "address.h"
#include "failure.h"
#include "thread.h"

enum { PAUSE_US = 100000, DISCARD_PORT = 9, UNUSED_HOST = 254 };

static union address nobody;
static int fd;

static void* send_forever(void* unused) {
  for (;; usleep(PAUSE_US)) {
    // MSG_DONTROUTE keeps it on the link, whatever the size of the subnet.
    sendto(fd, "", 1, MSG_DONTROUTE, &nobody.any, sizeof nobody.v4);
  }
  return unused;
}

int traffic_start(void) {
  if (address_local(&nobody) < 0) return -1;
  if (nobody.any.sa_family != AF_INET) return fail("ARP needs IPv4");
  uint32_t own = ntohl(nobody.v4.sin_addr.s_addr);
  nobody.v4.sin_addr.s_addr = htonl((own & ~0xffu) | UNUSED_HOST);
  nobody.v4.sin_port = htons(DISCARD_PORT);
  fd = socket(AF_INET, SOCK_DGRAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
  if (fd < 0) return fail_errno("socket");
  return thread_start_detached(send_forever, NULL);
}
