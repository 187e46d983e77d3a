// A thread that serves one acceptor until it is told to stop.
#ifndef FIXTURE_WORKER_H_
#define FIXTURE_WORKER_H_

#include <pthread.h>

#include "acceptor.h"

struct worker {
  struct acceptor* acceptor;  // closed when the work ends
  struct limit limit;         // cancelled by worker_stop
  void (*work)(void* argument);
  void* argument;
  pthread_t thread;
};

int worker_start(struct worker* worker, union address* address,
                 struct acceptor_rules rules, void (*work)(void*),
                 void* argument);
void worker_stop(struct worker* worker);

#endif  // FIXTURE_WORKER_H_
