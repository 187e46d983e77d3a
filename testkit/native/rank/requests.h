// Each of these sets a group of the stack's callbacks.
#ifndef RANK_REQUESTS_H_
#define RANK_REQUESTS_H_

#include <stdbool.h>

#include "comms_rank.h"

// Making, asking and ending communicators.
void offer_membership(comms_stack* stack);

// Work on a communicator's stream.
void offer_operations(comms_stack* stack);

// The library's own transports. This returns whether one was asked for.
bool offer_transports(comms_stack* stack);

#endif
