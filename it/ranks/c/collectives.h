// allGather and barrier.
#ifndef FIXTURE_COLLECTIVES_H_
#define FIXTURE_COLLECTIVES_H_

#include "job.h"

struct group {
  const int* ranks;  // NULL for the whole job
  int size;
  int own_index;
};

int group_of(const struct job* job, const int* ranks, int size,
             struct group* group);

// On entry, slices holds this rank's slice in its place.
int ring_allgather(const struct job* job, void* slices, size_t slice_bytes,
                   struct limit limit);
int group_allgather(const struct job* job, struct group group, void* slices,
                    size_t slice_bytes, struct limit limit);

int barrier(const struct job* job, struct group group, struct limit limit);

#endif  // FIXTURE_COLLECTIVES_H_
