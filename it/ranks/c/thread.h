// Threads that nobody joins.
#ifndef FIXTURE_THREAD_H_
#define FIXTURE_THREAD_H_

// Returns 0, or -1 with the reason recorded.
int thread_start_detached(void* (*run)(void*), void* argument);

#endif  // FIXTURE_THREAD_H_
