#include "thread.h"

#include <errno.h>
#include <pthread.h>

#include "failure.h"

int thread_start_detached(void* (*run)(void*), void* argument) {
  pthread_t thread;
  errno = pthread_create(&thread, NULL, run, argument);
  if (errno) return fail_errno("pthread_create");
  pthread_detach(thread);
  return 0;
}
