// The numbers that tell a peer from a stray.
#ifndef FIXTURE_COOKIE_H_
#define FIXTURE_COOKIE_H_

#include <stdint.h>

#define BUILT_IN_COOKIE UINT64_C(0x564ab9f2fc4b9d6c)
#define FIXED_ADDRESS_COOKIE UINT64_C(0x0280028002800280)

// NCCL_SOCKET_MAGIC if it is a C integer, else the built-in cookie.
uint64_t transport_cookie(void);

// Never 0.
uint64_t random_cookie(void);

#endif  // FIXTURE_COOKIE_H_
