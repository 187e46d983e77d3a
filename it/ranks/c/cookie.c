#include "cookie.h"

#include <stdlib.h>
#include <sys/random.h>

#include "defects.h"

uint64_t transport_cookie(void) {
  const char* text = getenv("NCCL_SOCKET_MAGIC");
  if (!text || !*text) return BUILT_IN_COOKIE;
  char* end;
  int base = defect("override-is-always-hex") ? 16 : 0;
  uint64_t value = strtoull(text, &end, base);
  return *end ? BUILT_IN_COOKIE : value;
}

uint64_t random_cookie(void) {
  uint64_t value = 0;
  while (value == 0) {
    if (getrandom(&value, sizeof value, 0) != sizeof value) abort();
  }
  return value;
}
