// Waits that end at a deadline or on a signal.
#ifndef FIXTURE_LIMIT_H_
#define FIXTURE_LIMIT_H_

#include <poll.h>
#include <stdbool.h>
#include <stdint.h>

enum { NO_TIMEOUT = -1, NO_CANCEL = -1 };

struct limit {
  int64_t deadline_ms;
  int cancel_fd;  // the wait fails once this is readable
};

struct limit limit_in(int timeout_ms, int cancel_fd);
struct limit limit_without_deadline(struct limit limit);
bool limit_passed(struct limit limit);

// Returns 1 when one of fds is ready, 0 at the deadline and -1 on failure.
// The array needs room for one more entry.
int limit_poll(struct limit limit, struct pollfd* fds, int count);

// Of a defect: how many of this thread's waits a signal has interrupted.
int limit_interruptions(void);

// These count the deadline as a failure.
int limit_await(struct limit limit, int fd, short events, const char* what);
int limit_pause(struct limit limit, int pause_ms, const char* what);

#endif  // FIXTURE_LIMIT_H_
