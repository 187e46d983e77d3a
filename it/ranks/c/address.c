#include "address.h"

#include <arpa/inet.h>
#include <ifaddrs.h>
#include <net/if.h>
#include <netdb.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "defects.h"
#include "failure.h"

union address address_loopback(void) {
  union address address = {.v6 = {0}};
  address.v4.sin_family = AF_INET;
  address.v4.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
  return address;
}

bool address_valid(const union address* address) {
  int family = address->any.sa_family;
  return (family == AF_INET || family == AF_INET6) && address->v4.sin_port != 0;
}

socklen_t address_length(const union address* address) {
  return address->any.sa_family == AF_INET ? sizeof address->v4
                                           : sizeof address->v6;
}

// In the kernel's order, as most stacks have it.
static int first_interface(union address* address) {
  struct ifaddrs *all, *first = NULL;
  if (getifaddrs(&all) < 0) return fail_errno("getifaddrs");
  for (struct ifaddrs* each = all; each; each = each->ifa_next) {
    if (each->ifa_addr && each->ifa_addr->sa_family == AF_INET &&
        !(each->ifa_flags & IFF_LOOPBACK) && !first) {
      first = each;
    }
  }
  if (first) memcpy(address, first->ifa_addr, sizeof address->v4);
  freeifaddrs(all);
  return first ? 0 : fail("no interface");
}

static int address_of_own_name(union address* address) {
  char name[256];
  struct addrinfo hints = {.ai_family = AF_INET}, *all;
  if (gethostname(name, sizeof name) || getaddrinfo(name, NULL, &hints, &all))
    return fail("this host's name has no address");
  memcpy(address, all->ai_addr, all->ai_addrlen);
  freeaddrinfo(all);
  return 0;
}

int address_local(union address* address) {
  const char* text = getenv("COMMS_ADDRESS");
  *address = address_loopback();
  if (!text && defect("advertises-own-name"))
    return address_of_own_name(address);
  if (!text || defect("picks-first-interface")) return first_interface(address);
  if (inet_pton(AF_INET, text, &address->v4.sin_addr) == 1) return 0;
  if (defect("falls-back-to-ipv4")) return 0;
  address->v6 = (struct sockaddr_in6){.sin6_family = AF_INET6};
  if (inet_pton(AF_INET6, text, &address->v6.sin6_addr) == 1) return 0;
  return fail("COMMS_ADDRESS=%s is no IP address", text);
}

// Of a name's addresses, all ranks must take one in the same family.
static int resolve(const char* host, union address* address) {
  union address local;
  if (address_local(&local) < 0) return -1;
  struct addrinfo hints = {.ai_socktype = SOCK_STREAM}, *all;
  int error = getaddrinfo(host, NULL, &hints, &all);
  if (error) return fail("%s: %s", host, gai_strerror(error));
  struct addrinfo* chosen = all;
  while (chosen && chosen->ai_family != local.any.sa_family) {
    chosen = chosen->ai_next;
  }
  if (!chosen) chosen = all;
  memset(address, 0, sizeof *address);
  memcpy(address, chosen->ai_addr, chosen->ai_addrlen);
  freeaddrinfo(all);
  return 0;
}

int address_parse(const char* text, union address* address) {
  char host[256];
  int port = 0, used = 0;
  const char* form = text[0] == '[' ? "[%255[^]]]:%5d%n" : "%255[^:]:%5d%n";
  if (sscanf(text, form, host, &port, &used) != 2 || text[used] ||
      port < defect("port-zero-is-no-port") || port > 65535) {
    return fail("%s is not HOST:PORT", text);
  }
  if (resolve(host, address) < 0) return -1;
  address->v4.sin_port = htons(port);  // at the same offset in both families
  return 0;
}

void address_look_up(const union address* address) {
  char name[NI_MAXHOST];
  getnameinfo(&address->any, address_length(address), name, sizeof name, NULL,
              0, 0);
}
