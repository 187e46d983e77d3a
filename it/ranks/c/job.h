// One rank's membership of a job.
#ifndef FIXTURE_JOB_H_
#define FIXTURE_JOB_H_

#include "mailbox.h"
#include "root.h"

struct job {
  int rank;
  int size;
  struct mailbox* mailbox;
  union address* peers;  // every rank's mailbox
  int to_next;
  int from_previous;
  int subset_gathers;  // of a defect
};

// Returns NULL on failure, and then holds nothing.
struct job* job_join(const struct job_id* id, int rank, int size,
                     struct limit limit);

// Takes NULL too.
void job_leave(struct job* job);

#endif  // FIXTURE_JOB_H_
