// Socket addresses, in the 28 bytes that NCCL puts on the wire.
#ifndef FIXTURE_ADDRESS_H_
#define FIXTURE_ADDRESS_H_

#include <netinet/in.h>
#include <stdbool.h>

union address {
  struct sockaddr any;
  struct sockaddr_in v4;
  struct sockaddr_in6 v6;
};
_Static_assert(sizeof(union address) == 28, "the wire format");

// This rank's address, with port 0.
int address_local(union address* address);

// Takes HOST:PORT and [IPV6]:PORT.
int address_parse(const char* text, union address* address);

union address address_loopback(void);
bool address_valid(const union address* address);
socklen_t address_length(const union address* address);

// Asks the name server, as a stack might for a message.
void address_look_up(const union address* address);

#endif  // FIXTURE_ADDRESS_H_
