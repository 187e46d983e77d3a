// Split and shrink. A child that fails must still be released.
#ifndef FIXTURE_CHILDREN_H_
#define FIXTURE_CHILDREN_H_

#include "communicator.h"

// With a negative color, this rank gets no child.
int communicator_split(struct communicator* parent, struct communicator* child,
                       int color, int key);

int communicator_shrink(struct communicator* parent, struct communicator* child,
                        const int* excluded, int count);

#endif  // FIXTURE_CHILDREN_H_
