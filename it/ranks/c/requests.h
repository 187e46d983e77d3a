// The callbacks behind the rank protocol's verbs.
#ifndef FIXTURE_REQUESTS_H_
#define FIXTURE_REQUESTS_H_

#include <stdbool.h>

#include "comms_rank.h"
#include "failure.h"

int offer_bootstrap(comms_stack* stack, bool has_deadline);
// Ways of a healthy transport.
extern struct transport_options {
  bool blocks;
  bool closes_all;
  bool loses_writes;
} transport_options;

int offer_transports(comms_stack* stack);
// In place of both. The list names the capabilities to leave out.
int offer_communicators(comms_stack* stack, const char* without);

static inline comms_status status_of(comms_call* call, int result) {
  return result < 0 ? comms_error(call, "%s", failure()) : COMMS_OK;
}

// Answers with the first size bytes of the reply, unless size is a failure.
static inline comms_status shortened_to(comms_call* call, int size) {
  if (size >= 0) comms_reply(call, size);
  return status_of(call, size);
}

#endif  // FIXTURE_REQUESTS_H_
